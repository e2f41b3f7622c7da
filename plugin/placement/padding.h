// Keeps a group of globals off everyone else's cache lines.
//
// Two empty, line-aligned globals enclose the group. One opens the group's section. The other has
// the next section, in the object file and by name, since LTO reorders the globals within one. That
// works under any linker, and no member's own size or alignment changes, which other definitions of
// a weak or exported symbol would have to agree to.
#pragma once

#include "layout/sections.h"

#include <llvm-c/Types.h>

struct member {
    LLVMValueRef global;
    const struct hot_object *hot;
};

DEFINE_VECTOR(members, struct member);

// Takes the members of any number of groups, and reorders them.
void pad_groups(LLVMModuleRef module, enum naming naming, struct members *members);
