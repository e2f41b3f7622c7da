// Short forms of LLVM's C API.
#pragma once

#include "bridge.h"
#include "support/text/text.h"

#define FOR_EACH_GLOBAL(global, module)                                                            \
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;                                 \
         global = LLVMGetNextGlobal(global))

#define FOR_EACH_FUNCTION(function, module)                                                        \
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;                           \
         function = LLVMGetNextFunction(function))

#define FOR_EACH_BLOCK(block, function)                                                            \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                        \
         block = LLVMGetNextBasicBlock(block))

#define FOR_EACH_INSTRUCTION(instruction, block)                                                   \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                   \
         instruction = LLVMGetNextInstruction(instruction))

#define FOR_EACH_USE(use, value)                                                                   \
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))

// The symbol, without the mark that an `asm` label puts in front of it.
static inline struct text value_name(LLVMValueRef value) {
    struct text name;
    name.data = LLVMGetValueName2(value, &name.size);
    text_take_prefix(&name, "\1");
    return name;
}

// The attribute of a function that is compiled with -fprofile-sample-use.
#define USES_PROFILE "use-sample-profile"

static inline bool has_attribute(LLVMValueRef function, const char *name) {
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
}

static inline LLVMContextRef value_context(LLVMValueRef value) {
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

static inline bool is_address_arithmetic(LLVMValueRef value) {
    return LLVMIsAGetElementPtrInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

static inline unsigned metadata_kind(LLVMContextRef context, const char *name) {
    return LLVMGetMDKindIDInContext(context, name, strlen(name));
}

static inline LLVMMetadataRef metadata_string(LLVMContextRef context, const char *string) {
    return LLVMMDStringInContext2(context, string, strlen(string));
}

static inline LLVMMetadataRef metadata_number(LLVMContextRef context, unsigned bits,
                                              uint64_t value) {
    return LLVMValueAsMetadata(LLVMConstInt(LLVMIntTypeInContext(context, bits), value, false));
}
