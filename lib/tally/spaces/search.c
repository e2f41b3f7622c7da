#include "tally/spaces/search.h"

#include "support/io/file.h"
#include "tally/spaces/catalog.h"

#include <sys/stat.h>

// Recordings name devices and pipes too, and opening one of those can block.
static struct binary *open_if_binary(const char *path, const struct tally_options *options) {
    struct stat status;
    struct binary *binary = NULL;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        error_free(binary_open(path, &options->binary_options, &binary));
    return binary;
}

struct binary *search_recorded_path(const char *path, const struct tally_options *options) {
    const char *sysroot = options->binary_options.sysroot;
    SCOPED(freep) char *rooted = xasprintf("%s%s", sysroot ? sysroot : "", path);
    return open_if_binary(rooted, options);
}

static bool has_build_id(const struct binary *binary, const struct build_id *id) {
    return binary && build_id_equal(&binary_info(binary)->build_id, id);
}

DEFINE_VECTOR(path_list, char *);

static void path_list_deinit(struct path_list *paths) {
    VECTOR_FOR_EACH (path, paths)
        free(*path);
    vector_deinit(paths);
}

// Beside the recording, on the host, in perf's cache, and among the distribution's links.
static void list_other_places(const struct wanted_binary *wanted, const char *sysroot,
                              struct path_list *places) {
    const char *recording = wanted->recording, *home = getenv("HOME");
    struct build_id_hex id = build_id_format(&wanted->build_id);
    if (recording)
        VECTOR_PUSH(places, xasprintf("%.*s%s", (int)(path_base(recording) - recording), recording,
                                      path_base(wanted->path)));
    if (sysroot)
        VECTOR_PUSH(places, xstrdup(wanted->path));
    if (home)
        VECTOR_PUSH(places,
                    xasprintf("%s/.debug/.build-id/%.2s/%s/elf", home, id.string, id.string + 2));
    static const char *const folders[] = {"/usr/lib/.build-id", "/usr/lib/debug/.build-id"};
    for (size_t i = 0; i < ARRAY_COUNT(folders); i++)
        VECTOR_PUSH(places, xasprintf("%s%s/%.2s/%s", sysroot ? sysroot : "", folders[i], id.string,
                                      id.string + 2));
}

static struct binary *search_by_build_id(const struct wanted_binary *wanted,
                                         const struct tally_options *options) {
    SCOPED(path_list_deinit) struct path_list places = {0};
    list_other_places(wanted, options->binary_options.sysroot, &places);
    VECTOR_FOR_EACH (place, &places) {
        SCOPED(binary_closep) struct binary *binary = open_if_binary(*place, options);
        if (has_build_id(binary, &wanted->build_id))
            return TAKE(binary);
    }
    return NULL;
}

struct error *search_binary(const struct wanted_binary *wanted, const struct tally_options *options,
                            struct binary **out, enum drop_reason *reason) {
    SCOPED(binary_closep) struct binary *at_path = search_recorded_path(wanted->path, options);
    if (!wanted->build_id.size || has_build_id(at_path, &wanted->build_id))
        *out = TAKE(at_path);
    else
        *out = search_by_build_id(wanted, options);
    if (*out)
        return NULL;
    *reason = at_path ? DROP_WRONG_BUILD : DROP_MISSING_BINARY;
    if (at_path)
        return wrong_build_error(at_path, &wanted->build_id);
    const char *sysroot = options->binary_options.sysroot;
    return error_hint(error_new("%s%s: the recorded binary is missing, or not a readable ELF file",
                                sysroot ? sysroot : "", wanted->path),
                      "pass it with --binary, or the recorded machine's root with --sysroot");
}
