// Lets a test decide how long a program works, so that it can wait until the recording holds what
// it wants, however busy the machine is. The file "phase" holds the number of the current phase.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile unsigned char *phase;

__attribute__((constructor)) static void map_phase(void) {
    alarm(200);
    phase = mmap(NULL, 1, PROT_READ, MAP_SHARED, open("phase", O_RDONLY | O_CLOEXEC), 0);
}

#define DURING_PHASE(number) while (*phase <= (number))
