// The first version of the profile format still places data.
// RUN: clang -O2 $(hearth flags %S/../profile/Inputs/version-1.prof --compile) -S %s -o - \
// RUN:     | FileCheck %s
// CHECK: .section .data.hot.
long hits = 1;
