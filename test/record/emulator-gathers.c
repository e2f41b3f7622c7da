// Gathers and scatters of every width, and the unwinder's RDSSP, do what they do on the processor.
// Random registers would hardly ever hold valid indices.
// RUN: clang -O1 %s -o %t
// RUN: step-program 1 150 100 %t | FileCheck %s
// CHECK: 150 branches and {{[0-9]+}} instructions agree; 0 unsupported
#include <stdint.h>
#include <unistd.h>

static const int32_t short_indices[16] = {3, -2, 7, 0, -9, 5, 5, 1, 8, -1, 2, 6, -4, 9, 4, -7};
static const int64_t long_indices[8] = {-5, 4, 0, 9, 4, -8, 2, 6};
static const int32_t signs[8] = {-1, -1, 1, 0, 0, -1, -1, -1};
static uint64_t table[32];

#define RUN_ASM(text, indices)                                                                     \
    __asm__ volatile(text "; jmp 1f; nop; 1:"                                                      \
                     :                                                                             \
                     : "r"(table + 16), "m"(indices), "m"(signs), "a"(0xb6db)                      \
                     : "memory", "xmm0", "xmm1", "xmm9")

#define AVX2(name, indices, index, data)                                                           \
    RUN_ASM("vmovdqu %1, %%ymm9; vmovdqu %2, %%ymm1; vpcmpeqd %%ymm0, %%ymm0, %%ymm0;" name        \
            " %%" data "1, 8(%0,%%" index "9,4), %%" data "0",                                     \
            indices)

#define AVX512(suffix, indices, index, data)                                                       \
    RUN_ASM("vmovdqu64 %1, %%zmm19; kmovw %%eax, %%k2; knotw %%k2, %%k3;"                          \
            "vpgather" suffix " 8(%0,%%" index "19,8), %%" data "0%{%%k2%};"                       \
            "vpscatter" suffix " %%" data "0, (%0,%%" index "19,2)%{%%k3%}",                       \
            indices)

static void run_avx2(void) {
    AVX2("vpgatherdd", short_indices, "ymm", "ymm");
    AVX2("vgatherdps", short_indices, "xmm", "xmm");
    AVX2("vgatherdpd", short_indices, "xmm", "ymm");
    AVX2("vpgatherqd", long_indices, "xmm", "xmm");
    AVX2("vgatherqps", long_indices, "ymm", "xmm");
    AVX2("vpgatherqq", long_indices, "ymm", "ymm");
}

static void run_avx512(void) {
    AVX512("dd", short_indices, "zmm", "zmm");
    AVX512("dq", short_indices, "ymm", "zmm");
    AVX512("qd", long_indices, "xmm", "xmm");
    AVX512("qd", long_indices, "zmm", "ymm");
    AVX512("qq", long_indices, "ymm", "ymm");
}

int main(void) {
    for (int i = 0; i < 32; i++)
        table[i] = 0x9e3779b97f4a7c15U * i;
    for (int i = 0; i < 20000; i++) {
        if (i % 100 == 0)
            getppid(); // where the comparison starts
        RUN_ASM("rdsspq %%rax", signs);
        if (__builtin_cpu_supports("avx2"))
            run_avx2();
        if (__builtin_cpu_supports("avx512vl"))
            run_avx512();
    }
}
