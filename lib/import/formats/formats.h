// The readers behind foreign.h. Their errors give a line, and leave naming the file to the caller.
#pragma once

#include "import/formats/foreign.h"

bool callgrind_recognizes(struct text head);
MUST_USE struct error *callgrind_parse(struct foreign_profile *profile, struct text text,
                                       struct error **warning);

bool vtune_recognizes(struct text head);
MUST_USE struct error *vtune_parse(struct foreign_profile *profile, struct text text,
                                   struct error **warning);
