// The remarks that -Rpass=hearth and -Rpass-missed=hearth show for a global.
#pragma once

#include "layout/plan.h"

#include <llvm-c/Types.h>

// `obstacle` completes "not placed: ", or is null if nothing was in the way.
void explain_global(LLVMValueRef global, const struct plan *plan, struct verdict verdict,
                    const char *obstacle);
