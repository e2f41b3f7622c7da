// Stops a compiler of another LLVM version before any C++ runs, which would crash it.
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <unistd.h>

// New in LLVM 16.
__attribute__((weak)) void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch);

__attribute__((constructor(101))) static void check_llvm_version(void) {
    unsigned major = 0, minor, patch;
    if (LLVMGetVersion)
        LLVMGetVersion(&major, &minor, &patch);
    if (major == LLVM_VERSION_MAJOR)
        return;
    fprintf(stderr, "error: HearthPlugin.so is for LLVM %d, but this compiler has LLVM %u%s\n",
            LLVM_VERSION_MAJOR, major ? major : 15, major ? "" : " or older");
    fprintf(stderr,
            "hint: compile with clang-%d, or name the compiler with hearth flags --compiler\n",
            LLVM_VERSION_MAJOR);
    _exit(1);
}
