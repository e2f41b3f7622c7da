// Offsets are named as the source would name them.
// RUN: clang++ -O1 -g %s -o %t
// RUN: sed -n 's|^// @|@|p' %s | make-profile -o %t.prof
// RUN: hearth show %t.prof --binary %t --view objects --view sharing | FileCheck %s
// RUN: clang++ -O1 -gdwarf-4 -gsplit-dwarf -c %s -o %t.o && clang++ %t.o -o %t.split
// RUN: hearth show %t.prof --binary %t.split --view objects --view sharing | FileCheck %s
#include <array>
#include <atomic>

struct Empty {};
struct Base {
    long id;
};
typedef struct Entry : Empty, Base {
    static int instances;
    int key;
    union {
        char tag;
        float weight;
    };
} Entry;

// @accesses object=grid offset=112 size=8 kind=1 count=904
// @accesses object=grid offset=120 size=4 kind=1 count=903
// @accesses object=grid offset=12 size=4 kind=1 count=902
// @accesses object=grid offset=12 size=1 kind=1 count=901
// @accesses object=grid offset=0 size=12 kind=1 count=900
// CHECK:      112 8 grid[2][1].id{{$}}
// CHECK-NEXT: 120 4 grid[2][1].key{{$}}
// CHECK-NEXT: 12 4 grid[0][0].weight{{$}}
// CHECK-NEXT: 12 1 grid[0][0].tag{{$}}
// CHECK-NEXT: 0 12 grid[0][0].id to [0][0].key{{$}}
volatile Entry grid[4][3];

// @accesses object=_ZN3app5slotsE offset=8 size=8 kind=7 thread=1 count=201
// @accesses object=_ZN3app5slotsE offset=16 size=8 kind=7 thread=2 count=200
// CHECK:      8 8 slots[1]{{$}}
// CHECK-NEXT: 16 8 slots[2]{{$}}
namespace app {
alignas(64) std::array<std::atomic<long>, 4> slots;
}

// @accesses object=queue offset=0 size=8 kind=2 thread=1 count=50
// @accesses object=queue offset=8 size=8 kind=2 thread=2 count=50
struct {
    long head, tail;
} typedef Queue;
Queue queue;

// Offsets into an object that has since changed its size would get the wrong names.
// @objects object=grown name=grown size=8
// @accesses object=grown offset=4 size=4 kind=1 count=1
// CHECK: 1 0 0 4 4{{$}}
int grown[3];

// CHECK: cannot split an array
// CHECK: cannot split a struct. In the source, declare queue.tail with alignas(64)
int main() {}
