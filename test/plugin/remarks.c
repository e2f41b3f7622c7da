// Each decision is explained at the line of its variable, or without -g at a line that uses it.
// RUN: make-profile %S/Inputs/remarks.txt -o %t.prof
// DEFINE: %{compile} = clang -O2 -c %s -o %t.o -fcommon -fno-caret-diagnostics \
// DEFINE:     -fplugin=%plugin -fpass-plugin=%plugin -mllvm -hearth-profile=%t.prof
// RUN: %{compile} -g -Rpass=hearth -Rpass-missed=hearth 2>&1 | FileCheck %s
// RUN: %{compile} -Rpass=hearth 2>&1 | FileCheck %s --check-prefix=USE --implicit-check-not=placed
// RUN: %{compile} -g 2>&1 | count 0
// RUN: clang -O2 -g -fcommon -c -emit-llvm %s -o %t.bc
// RUN: opt -load-pass-plugin=%plugin -passes=hearth -hearth-profile=%t.prof -disable-output %t.bc \
// RUN:     -pass-remarks=hearth -pass-remarks-missed=hearth 2>&1 | FileCheck %s --check-prefix=OPT

// OPT-DAG: remarks.c:{{[1-9][0-9]*}}:1: 'hits' is hot
// OPT-DAG: remarks.c:{{[1-9][0-9]*}}:1: 'mine' is not placed

// CHECK-DAG: remarks.c:[[@LINE+1]]:1: remark: 'hits' is hot, rank 1 of 4 (0 reads, 900 writes); shares its cache line only with data of the same thread [-Rpass=hearth]
long hits = 1;
// CHECK-DAG: remarks.c:[[@LINE+1]]:1: remark: 'lock' is hot, {{.*}}; has its own cache line, since several threads use it
long lock = 1;
// CHECK-DAG: remarks.c:[[@LINE+1]]:1: remark: 'slots' has parts on one cache line that different threads write: pad them in the source [-Rpass-missed=hearth]
long slots[2] = {1};
// CHECK-DAG: remarks.c:[[@LINE+1]]:1: remark: 'idle' is cold: no sample touched it
long idle = 1;
// CHECK-DAG: remarks.c:[[@LINE+1]]:1: remark: 'fresh' is not placed: it is not in the profile
long fresh = 1;
// CHECK-DAG: remarks.c:[[@LINE+1]]:1: remark: 'mine' is not placed: it has a section of its own
__attribute__((section("own"))) long mine = 1;
// CHECK-DAG: remarks.c:[[@LINE+1]]:1: remark: 'local' is not placed: it is thread-local
_Thread_local long local;
// CHECK-DAG: remarks.c:[[@LINE+1]]:1: remark: 'common' is not placed: it is a common symbol
long common;

void hit(void) {
    // USE: remarks.c:[[@LINE+1]]:{{.*}} 'hits' is hot
    hits++;
}
