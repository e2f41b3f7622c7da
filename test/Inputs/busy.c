// Work whose branches and accesses are known, in the arrangement that the first argument names.
#include "phases.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

volatile int loaded = 1;
volatile short stored;
atomic_long shared;
_Thread_local volatile char own;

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

static void work_during(int number) {
    DURING_PHASE (number)
        work();
}

APART void *work_in_thread(void *name) {
    pthread_setname_np(pthread_self(), name);
    work_during(0);
    return NULL;
}

APART void *sleep_in_thread(void *unused) {
    pthread_setname_np(pthread_self(), "sleeper");
    pause();
    return unused;
}

static void run_threads(void) {
    pthread_t first, second;
    for (int i = 0; i < 500; i++)
        pthread_create(&first, NULL, sleep_in_thread, NULL);
    pthread_create(&first, NULL, work_in_thread, "first");
    pthread_create(&second, NULL, work_in_thread, "second");
    pthread_join(first, NULL);
    pthread_join(second, NULL);
}

static void run_libraries(char **paths) {
    for (int i = 0; paths[i]; i++) {
        void *library = dlopen(paths[i], RTLD_NOW);
        void (*work_there)(void) = (void (*)(void))dlsym(library, "work");
        DURING_PHASE (i)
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
        DURING_PHASE (code[1] - 1)
            ((void (*)(int))place)(1000000);
    }
}

static void run_orphan(void) {
    int ends[2];
    char nothing;
    pipe(ends);
    if (fork() == 0) {
        if (fork() == 0)
            work_during(0);
        _exit(0);
    }
    close(ends[1]);
    read(ends[0], &nothing, 1);
}

// As servers do to get their code onto huge pages.
static int move_code(struct dl_phdr_info *image, size_t size, void *unused) {
    for (const ElfW(Phdr) *part = image->dlpi_phdr; part < image->dlpi_phdr + image->dlpi_phnum;
         part++) {
        size_t at = image->dlpi_addr + part->p_vaddr, start = at & -4096;
        size = (at + part->p_memsz - start + 4095) & -4096;
        if (part->p_type != PT_LOAD || !(part->p_flags & PF_X))
            continue;
        void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(memcpy(copy, (void *)start, size), size, PROT_READ | PROT_EXEC);
        mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start);
    }
    return 1;
}

APART void read_clocks(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    own += __builtin_ia32_rdtsc() + time(NULL);
}

APART void serve(void) {
    for (int i = 0; i < 300; i++)
        middle(often);
    getppid();
}

APART void converge(void) {
    for (double x = loaded, factor = 1 + loaded / 1e7; x < 1e4; x *= factor)
        own++;
}

static void repeat(void (*step)(void)) {
    DURING_PHASE (0)
        step();
}

int main(int argc, char **argv) {
    const char *how = argc > 1 ? argv[1] : "";
    if (!strcmp(how, "threads")) {
        run_threads();
    } else if (!strcmp(how, "dlopen")) {
        run_libraries(argv + 2);
    } else if (!strcmp(how, "generated")) {
        run_generated();
    } else if (!strcmp(how, "orphan")) {
        run_orphan();
    } else if (!strcmp(how, "exec")) {
        work_during(0);
        execl(argv[2], argv[2], "second", NULL);
    } else if (!strcmp(how, "second")) {
        work_during(1);
    } else if (!strcmp(how, "announce") || !strcmp(how, "moved")) {
        if (!strcmp(how, "moved"))
            dl_iterate_phdr(move_code, NULL);
        printf("%d\n", getpid());
        fflush(stdout);
        work_during(0);
        puts("finished");
        return 7;
    } else {
        repeat(!strcmp(how, "clocks")   ? read_clocks
               : !strcmp(how, "serve")  ? serve
               : !strcmp(how, "floats") ? converge
                                        : work);
    }
    return 0;
}
