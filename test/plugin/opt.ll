; Through opt, the pass annotates, names sections, fences and profiles virtual calls.
; RUN: split-file %s %t && make-profile %t/profile -o %t/prof
; RUN: opt -load-pass-plugin=%plugin -passes=hearth,hearth,verify -hearth-profile=%t/prof -S \
; RUN:     %t/input.ll -o %t/output.ll -pass-remarks=hearth 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: FileCheck %s < %t/output.ll
; RUN: llc -relocation-model=pic %t/output.ll -o - | FileCheck %s --check-prefix=ASM

; REMARK: 'dense' is hot, rank 1 of

; CHECK-DAG: @dense = global i64 1, !hearth.heat ![[DENSE:[0-9]+]] #
; CHECK-DAG: @own = global i64 1, section "mine", !hearth.heat !{{[0-9]+$}}
; CHECK-DAG: @per_thread = thread_local global i64 1{{$}}
; CHECK-DAG: @new = global i64 1{{$}}
; CHECK-DAG: @aliased = global i64 1, !hearth.heat
; CHECK-DAG: @written = linkonce_odr global i64 0, comdat, align 8, !hearth.heat
; CHECK:     define i32 @call(ptr %object) {{.*}}!hearth.heat ![[CALL:[0-9]+]]
; CHECK:     %vtable = load ptr, ptr %object{{.*}} !prof ![[VTABLES:[0-9]+]]
; CHECK-DAG: ![[DENSE]] = !{!"reads", i64 800, !"writes", i64 0}
; CHECK-DAG: ![[CALL]] = !{!"samples", i64 500}
; CHECK-DAG: ![[VTABLES]] = !{!"VP", i32 2, i64 72057594037927936, i64 {{-?[0-9]+}}, i64 54043195528445952, i64 {{-?[0-9]+}}, i64 18014398509481984}

; ASM:      .section .rodata.unlikely.0.idle,"a"
; ASM:      .section .data.hot.0000001.,"aw"
; ASM:      dense:
; ASM:      .section .data.rel.ro.hot.0000003.,"aw"
; ASM:      pointers:
; ASM:      .section .bss.hot.0000004.,"aw",@nobits
; ASM-NEXT: sparse:
; ASM:      .section .bss.hot.0000002.,"awG",@nobits,written,comdat
; ASM-NEXT: .p2align 6
; ASM:      written:
; ASM:      .section .bss.hot.0000002.end,"awR",@nobits
; ASM-NEXT: .p2align 6

;--- profile
call:500:10
 2: 10
 2: vtables _ZTV1A:30 _ZTV1B:10
@runs run=1 used=1000
@objects object=dense region=2 size=8
@objects object=a.c:sparse region=2 size=4000
@objects object=pointers region=1 size=8
@objects object=idle region=1 size=8
@objects object=own region=2 size=8
@objects object=alias region=2 size=8
@objects object=written region=2 size=8
@accesses object=dense kind=1 thread=1 count=400
@accesses object=dense kind=1 thread=2 count=400
@accesses object=written kind=2 thread=1 count=300
@accesses object=pointers kind=1 thread=1 count=200
@accesses object=a.c:sparse kind=1 process=9 count=5000
;--- input.ll
source_filename = "src/a.c"
target triple = "x86_64-pc-linux-gnu"

$written = comdat any
@dense = global i64 1
@sparse = internal global [4000 x i8] zeroinitializer, align 1
@pointers = constant ptr @dense
@idle = constant i64 1
@own = global i64 1, section "mine"
@per_thread = thread_local global i64 1
@new = global i64 1
@aliased = global i64 1
@alias = weak alias i64, ptr @aliased
@written = linkonce_odr global i64 0, comdat, align 8

define i32 @call(ptr %object) !dbg !3 {
  %vtable = load ptr, ptr %object, !dbg !5
  %known = call i1 @llvm.type.test(ptr %vtable, metadata !"_ZTS1A")
  %function = load ptr, ptr %vtable, !dbg !5
  %result = call i32 %function(ptr %object), !dbg !5
  ret i32 %result
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: NoDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "call", file: !1, line: 10, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 12, scope: !3)
