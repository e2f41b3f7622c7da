// What register.cpp calls: the plugin's work, in C.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct block_counts;
struct plan;

// Call it once: the plan lasts as long as the process. Ends the compilation with one message if the
// profile cannot be read.
const struct plan *plugin_open_plan(const char *profile_path);

// Tells each virtual call which vtables it met. Runs first, as LLVM promotes calls early.
void annotate_virtual_calls(LLVMModuleRef module, const struct plan *plan);

// Replaces an entry of the profile summary, if the plan has one for that cutoff.
void find_threshold(const struct plan *plan, uint32_t cutoff, uint64_t *least_count,
                    uint64_t *lines);

bool has_sampled_function(LLVMModuleRef module, const struct plan *plan);

// Whether the module counts its own coverage or makes a profile. The plugin then leaves it alone.
bool is_instrumented(LLVMModuleRef module);

// Lets LLVM find the samples of functions that the compiler made, such as OpenMP's regions.
void name_outlined_functions(LLVMModuleRef module, const struct plan *plan);

void exempt_functions_without_lines(LLVMModuleRef module, const struct plan *plan);

// Notes in the object file which functions of the profile it holds.
void mark_profiled_functions(LLVMModuleRef module, const struct plan *plan);

// Keeps functions in one piece if splitting off their cold blocks could break them.
void keep_fragile_functions_whole(LLVMModuleRef module, const struct plan *plan);
void keep_labelled_functions_whole(LLVMModuleRef module, const struct plan *plan);

// Keeps the functions that have samples of their own from being inlined, until allow_inlining.
void forbid_early_inlining(LLVMModuleRef module, const struct plan *plan);
void allow_inlining(LLVMModuleRef module);

// For laying out blocks by a second round's counts. `unit` is the file that is being compiled.
bool has_block_counts(const struct plan *plan);
bool find_block_counts(const struct plan *plan, const char *function, const char *unit,
                       struct block_counts *counts);
void warn_of_dropped_layouts(const char *source, const char *first, size_t count);

// These run last, when the optimiser has made and removed all the globals that it will.
void annotate_functions(LLVMModuleRef module, const struct plan *plan);
void place_globals(LLVMModuleRef module, const struct plan *plan);
void place_globals_for_mold(LLVMModuleRef module, const struct plan *plan);

// Under LTO a switch becomes a lookup table only at the link, after the rest has been placed.
void place_new_tables(LLVMModuleRef module, const struct plan *plan);

#ifdef __cplusplus
}
#endif
