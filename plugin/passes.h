// What register.cpp calls: the plugin's work, in C.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct plan;

// Call it once: the plan lasts as long as the process. Ends the compilation with one message if the
// profile cannot be read.
const struct plan *plugin_open_plan(const char *profile_path);

// Tells each virtual call which vtables it met. Runs first, as LLVM promotes calls early.
void annotate_virtual_calls(LLVMModuleRef module, const struct plan *plan);

bool has_sampled_function(LLVMModuleRef module, const struct plan *plan);

// Keeps the functions that have samples of their own from being inlined, until they are released.
void hold_sampled_functions(LLVMModuleRef module, const struct plan *plan);
void release_functions(LLVMModuleRef module);

// These run last, when the optimiser has made and removed all the globals that it will.
void annotate_functions(LLVMModuleRef module, const struct plan *plan);
void place_globals(LLVMModuleRef module, const struct plan *plan);
void place_globals_for_mold(LLVMModuleRef module, const struct plan *plan);

// Under LTO a switch becomes a lookup table only at the link, after the rest has been placed.
void place_new_tables(LLVMModuleRef module, const struct plan *plan);

#ifdef __cplusplus
}
#endif
