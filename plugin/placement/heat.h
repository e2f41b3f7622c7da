// Records heat in the IR, for people and for later passes:
//
//     !hearth.heat !{!"samples", i64 N}                  on a function
//     !hearth.heat !{!"reads", i64 N, !"writes", i64 N}  on a global that is hot or cold
#pragma once

#include "layout/plan.h"

#include <llvm-c/Types.h>

void annotate_global(LLVMValueRef global, struct verdict verdict);
