#include "fuzz.h"

#include "support/io/file.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void require(struct error *err) {
    if (!err)
        return;
    fprintf(stderr, "error: %s\n", err->message);
    abort();
}

const char *fuzz_file(const uint8_t *data, size_t size) {
    static char *path;
    static int fd;
    if (!path) {
        fd = memfd_create("input", MFD_CLOEXEC);
        path = xasprintf("/proc/self/fd/%d", fd);
    }
    if (ftruncate(fd, 0) != 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
        require(error_errno("cannot store the input"));
    return path;
}

bool fuzz_succeeds(struct error *err) {
    if (!err)
        return true;
    assert(*err->message);
    error_free(err);
    return false;
}

const char *fuzz_program_path(bool probes) {
    return probes ? "probes" : "lines";
}

struct binary *fuzz_program(bool probes) {
    static struct binary *programs[2];
    if (!programs[probes])
        require(
            binary_open(fuzz_program_path(probes), &(struct binary_options){0}, &programs[probes]));
    return programs[probes];
}

struct code_options fuzz_code_options(void) {
    struct code_options options = code_options_default();
    options.threads = 1;
    return options;
}

void fuzz_check_writable(const struct profile *profile, enum profile_format format) {
    SCOPED(buffer_deinit) struct buffer bytes = {0};
    SCOPED(profile_deinit) struct profile copy = {0};
    if (fuzz_succeeds(profile_encode(profile, &(struct write_options){.format = format}, &bytes)))
        require(profile_decode(&copy, buffer_text(&bytes)));
}
