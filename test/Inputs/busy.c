// Work whose branches and accesses are known, in the arrangement that the first argument names.
#include "recorded.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

volatile int loaded = 1;
volatile short stored;
atomic_long shared;
_Thread_local volatile char own;
static atomic_bool is_over;

APART void often(void) {
    stored = (short)loaded;
}

APART void seldom(void) {
    shared++;
    own++;
}

APART void middle(void (*volatile leaf)(void)) {
    for (volatile int i = 0; i < 3; i++)
        leaf();
    own++;
}

APART void work(void) {
    volatile int *heap = malloc(sizeof(*heap));
    for (int i = 0; i < 20000; i++) {
        middle(often);
        seldom();
        *heap = i;
    }
    free((void *)heap);
}

static void work_for(long bursts) {
    FOR_BURSTS(bursts)
    work();
}

APART void *work_in_thread(void *name) {
    pthread_setname_np(pthread_self(), name);
    while (!is_over)
        work();
    return NULL;
}

APART void *sleep_in_thread(void *unused) {
    pthread_setname_np(pthread_self(), "sleeper");
    pause();
    return unused;
}

static void run_threads(void) {
    pthread_t threads[3];
    pthread_create(&threads[0], NULL, sleep_in_thread, NULL);
    pthread_create(&threads[1], NULL, work_in_thread, "first");
    pthread_create(&threads[2], NULL, work_in_thread, "second");
    FOR_BURSTS(100)
    usleep(2000);
    is_over = true;
    pthread_join(threads[1], NULL);
    pthread_join(threads[2], NULL);
}

static void run_libraries(char **paths) {
    for (; *paths; paths++) {
        void *library = dlopen(*paths, RTLD_NOW);
        void (*work_there)(void) = (void (*)(void))dlsym(library, "work");
        FOR_BURSTS(10)
        work_there();
        dlclose(library);
    }
}

// Counts down, by way of a jump whose length is changed half way through.
static void run_generated(void) {
    unsigned char code[] = {0xeb, 1, 0x90, 0x90, 0xff, 0xcf, 0x75, 0xf8, 0xc3};
    unsigned char *place =
        mmap((void *)0x10000000, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    for (; code[1] <= 2; code[1]++) {
        memcpy(place, code, sizeof(code));
        FOR_BURSTS(10)
        ((void (*)(int))place)(1000000);
    }
}

static void run_orphan(void) {
    int ends[2];
    char nothing;
    pipe(ends);
    if (fork() == 0) {
        if (fork() == 0)
            work_for(10);
        _exit(0);
    }
    close(ends[1]);
    read(ends[0], &nothing, 1);
}

int main(int argc, char **argv) {
    const char *how = argc > 1 ? argv[1] : "";
    alarm(100);
    if (!strcmp(how, "threads")) {
        run_threads();
    } else if (!strcmp(how, "dlopen")) {
        run_libraries(argv + 2);
    } else if (!strcmp(how, "generated")) {
        run_generated();
    } else if (!strcmp(how, "orphan")) {
        run_orphan();
    } else if (!strcmp(how, "exec")) {
        work_for(10);
        execv(argv[2], argv + 2);
    } else if (!strcmp(how, "until")) {
        printf("%d\n", getpid());
        fflush(stdout);
        while (access(argv[2], F_OK) != 0)
            work();
        puts("finished");
        return 7;
    } else {
        work_for(40);
    }
    return 0;
}
