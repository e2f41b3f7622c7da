// Finds a module's globals in the plan.
#pragma once

#include "layout/plan.h"

#include <llvm-c/Types.h>

// The module's source file, as an absolute path. The caller frees it.
char *module_unit_path(LLVMModuleRef module);

struct verdict identify_global(const struct plan *plan, const char *unit, LLVMValueRef global);
