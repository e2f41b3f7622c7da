#include "record/x86/faults.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static const int fault_signals[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS};

sigjmp_buf faults_landing;

static const struct native *stubs;
static siginfo_t sent[ARRAY_COUNT(fault_signals)]; // by other processes, while faults were caught

static void handle_signal(int number, siginfo_t *info, void *context) {
    uintptr_t ip = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if (info->si_code <= 0) {
        for (size_t i = 0; i < ARRAY_COUNT(fault_signals); i++)
            if (fault_signals[i] == number)
                sent[i] = *info;
    } else if (ip - (uintptr_t)stubs->code < stubs->code_size) {
        siglongjmp(faults_landing, 1);
    } else {
        signal(number, SIG_DFL); // the recorder's own fault, which now recurs
    }
}

static void set_blocked(int how) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < ARRAY_COUNT(fault_signals); i++)
        sigaddset(&set, fault_signals[i]);
    sigprocmask(how, &set, NULL);
}

// Not sooner than the first burst, or the recorded command would inherit changed dispositions.
static void install_handler(void) {
    static char stack[64 << 10]; // a stub may have the thread's stack pointer loaded
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
    struct sigaction action = {.sa_sigaction = handle_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    for (size_t i = 0; i < ARRAY_COUNT(fault_signals); i++)
        sigaction(fault_signals[i], &action, NULL);
}

void faults_catch(const struct native *native) {
    if (!stubs)
        install_handler();
    stubs = native;
    set_blocked(SIG_UNBLOCK);
}

void faults_release(void) {
    set_blocked(SIG_BLOCK);
    for (size_t i = 0; i < ARRAY_COUNT(fault_signals); i++) {
        if (sent[i].si_signo)
            syscall(SYS_rt_sigqueueinfo, getpid(), sent[i].si_signo, &sent[i]);
        sent[i].si_signo = 0;
    }
}
