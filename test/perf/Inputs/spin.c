// The program of the recordings here. It is assembly so that any compiler gives the same addresses.
long counter = 1, limit = 1500000;

__attribute__((naked)) void spin(void) {
    __asm__("1: incq counter(%rip)\n"
            "   mov counter(%rip), %rbx\n"
            "   test $3, %bl\n"
            "   jnz 1b\n"
            "   mov $39, %eax\n" // getpid, which keeps each burst short
            "   syscall\n"
            "   cmp limit(%rip), %rbx\n"
            "   jb 1b\n"
            "   mov $60, %eax\n"
            "   xor %edi, %edi\n"
            "   syscall");
}
