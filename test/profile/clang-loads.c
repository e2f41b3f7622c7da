// Clang uses a profile that has Hearth's tables, however it is stored.
// RUN: printf '%%s\n' 'work:9000:300' ' 1: 300' ' 1: vtables _ZTV1A:3' \
// RUN:   '@objects object=hits name=hits size=8' > %t.txt
// RUN: for how in "" --compress --md5; do make-profile %t.txt $how -o %t.prof && \
// RUN:   clang -O2 -g -Werror -fprofile-sample-use=%t.prof -S -emit-llvm %s -o - | FileCheck %s \
// RUN:   || exit; done
// RUN: %if clang-14 %{ make-profile %t.txt -o %t.prof && \
// RUN:   clang-14 -O2 -g -Werror -fprofile-sample-use=%t.prof -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s %}
// CHECK: !"function_entry_count", i64 30{{[01]}}

int work(int n) {
    return n * 3;
}
