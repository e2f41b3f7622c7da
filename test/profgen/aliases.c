// With probes, a callee that has no DWARF goes by the same one of its aliases as in llvm-profgen.
// RUN: clang -O2 -DLIBRARY -c %s -o %t.o
// RUN: clang -O2 -g -fpseudo-probe-for-profiling -fuse-ld=lld %s %t.o -o %t
// RUN: walk-binary %t > %t.txt
// RUN: hearth-profgen --binary %t --perfscript %t.txt --format text -o %t.found
// RUN: llvm-profgen --binary %t --perfscript %t.txt --format text -o - | cmp - %t.found
// RUN: FileCheck %s < %t.found
// CHECK: 2: {{[0-9]+}} work:
#ifdef LIBRARY
int work(int x) {
    return x + 1;
}
int another_name(int) __attribute__((alias("work")));
#else
int work(int);
int main(int argc, char **argv) {
    return work(argc) * 2;
}
#endif
