# The LLVM pass plugin.
