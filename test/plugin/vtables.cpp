// A hot virtual call compares the vtable pointer, though the vtable is in another module, and
// still does when its line has moved.
// RUN: split-file %s %t && make-profile %t/profile -o %t/prof
// DEFINE: %{build} = clang++ -O2 -flto=thin -fno-split-lto-unit -fvisibility=hidden \
// DEFINE:     -I%S/Inputs %t/main.cpp %S/Inputs/shapes.cpp -o %t/app
// DEFINE: %{code} = %t/app && llvm-objdump --disassemble-symbols=measure %t/app
// RUN: %{build} -fwhole-program-vtables $(hearth flags %t/prof) -Rpass=hearth 2>&1 \
// RUN:     | FileCheck %s --check-prefix=REMARK
// RUN: %{code} | FileCheck %s --check-prefix=VTABLE
// RUN: %{build} $(hearth flags %t/prof) -Rpass-missed=hearth 2>&1 \
// RUN:     | FileCheck %s --check-prefix=MISSED
// RUN: %{code} | FileCheck %s --check-prefix=FUNCTION
// RUN: sed -i 's/^    return shape/\n\n&/' %t/main.cpp
// RUN: %{build} -fwhole-program-vtables $(hearth flags %t/prof)
// RUN: %{code} | FileCheck %s --check-prefix=VTABLE
// RUN: clang++ -O2 -c %S/Inputs/shapes.cpp -o %t/shapes.o $(hearth flags %t/prof) \
// RUN:     -Rpass-missed=hearth 2>&1 | FileCheck %s --check-prefix=MADE-UP

// REMARK: main.cpp:3:{{.*}} virtual call may compare against 1 sampled vtable
// VTABLE:      leaq {{.*}} <_ZTV6Square+0x10>
// VTABLE-NEXT: cmpq
// VTABLE:      imull
// MISSED: main.cpp:3:{{.*}} virtual call cannot compare vtables without -flto -fwhole-program-vtables
// FUNCTION: leaq {{.*}} <_ZNK6Square4areaEv>
// MADE-UP-DAG: shapes.{{cpp|h}}:{{.*}} remark: '_ZTV4Line' is not placed
// MADE-UP-DAG: shapes.{{cpp|h}}:{{.*}} remark: '_ZTS4Line' is not placed

// clang-format off
//--- main.cpp
#include "shapes.h"
extern "C" __attribute__((noinline)) int measure(const Shape *shape) {
    return shape->area() + 1;
}
int main(int count, char **) { return measure(make_shape(count - 1)) + measure(make_shape(count)) - 13; }
//--- profile
measure:900000:90000
 1: 90000 _ZNK6Square4areaEv:90000 _ZNK4Line4areaEv:10
 1: vtables _ZTV6Square:7
_ZNK6Square4areaEv:900000:90000
 0: 90000
