// LLVM's text format. Each level of inlining is indented by one more space.
//
//     main:TOTAL:HEAD                   or, with full contexts, [main:3.1 @ work]:TOTAL:HEAD
//      3.1: COUNT TARGET:COUNT ...
//      3.1: vtables VTABLE:COUNT ...
//      4: inlinee:TOTAL
//       1: COUNT
//      !CFGChecksum: N
//      !Attributes: N
#pragma once

#include "profile/io.h"

void text_profile_encode(const struct profile *profile, struct buffer *out);

// Whether the first line that says anything is the head of a function.
bool text_profile_recognise(struct text text);
MUST_USE struct error *text_profile_decode(struct profile *profile, struct text text);

// Reads what stands between a context's brackets into an empty vector.
bool text_profile_parse_context(struct text rest, struct names *names, struct frames *frames);
