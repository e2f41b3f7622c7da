// Keeps a group of globals off everyone else's cache lines.
//
// The group shares a section with two empty, line-aligned globals, one at each end. So the section
// starts and ends on a line under any linker, and no member's own size or alignment changes: other
// definitions of a weak or exported symbol need not agree to that.
#pragma once

#include "layout/plan.h"

#include <llvm-c/Types.h>

struct member {
    LLVMValueRef global;
    const struct hot_object *hot;
};

DEFINE_VECTOR(members, struct member);

// Takes the members of any number of groups, and reorders them.
void fence_groups(LLVMModuleRef module, struct members *members);
