// What LLVM's C API lacks.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((noreturn)) void bridge_fail(const char *message);

// False for the half of an offloading build that is for the device.
bool bridge_targets_elf(LLVMModuleRef module);

// Whether the global is addressed as if far away, under a medium or large code model.
bool bridge_is_far(LLVMValueRef global);

// Whether its section is settled, outright or as by `#pragma clang section`.
bool bridge_has_section(LLVMValueRef global);
void bridge_add_global_attribute(LLVMValueRef global, const char *name, const char *value);
void bridge_move_global_to_end(LLVMValueRef global);

enum keeping { KEEP_FROM_OPTIMISER, KEEP_FROM_LINKER_TOO };

// Stops globals that nothing refers to from being removed.
void bridge_keep_globals(LLVMModuleRef module, const LLVMValueRef *globals, size_t count,
                         enum keeping keeping);

// The bytes of a constant array of numbers, or null.
const char *bridge_constant_bytes(LLVMValueRef constant, size_t *size);

bool bridge_has_loop(LLVMValueRef function);

// Whether it has counts and no section of its own, which splitting needs.
bool bridge_can_be_split(LLVMValueRef function);

// The line of its opening brace, counted from its first.
uint32_t bridge_opening_line_offset(LLVMValueRef function);

// Whether the address of one of its blocks is taken, as by `&&label` or `asm goto`.
bool bridge_has_labels(LLVMValueRef function);

// The text of the inline assembly that `instruction` runs, or null.
const char *bridge_assembly_text(LLVMValueRef instruction, size_t *size);

// Where an instruction came from, in the terms of a sample profile.
struct source_site {
    const char *function; // null without debug information
    size_t function_size;
    uint32_t line_offset, discriminator;
};

struct source_site bridge_source_site(LLVMValueRef instruction);

enum remark_kind { REMARK_PASSED, REMARK_MISSED };

bool bridge_wants_remarks(LLVMModuleRef module);

// At the source line of `subject`, an instruction or a global.
void bridge_remark(LLVMValueRef subject, enum remark_kind kind, const char *name,
                   const char *message);

#ifdef __cplusplus
}
#endif
