// A user's project, which `hearth optimize` knows only by its commands.
//
// Each build overwrites the last, in the user's own tree. To time two builds in turn, the binaries
// that the run uses are copied aside after each, and a copy is put back in place before every run.
#pragma once

#include "hearth/flags/compiler.h"
#include "hearth/process.h"
#include "report/json.h"
#include "support/containers/arena.h"

#include <time.h>

DEFINE_VECTOR(words, const char *);

struct project {
    const char *build, *run, *test;
    const char *cc, *cxx; // as commands. For Cargo, the first is rustc
    struct compiler compiler;
    double seconds; // for each comparison, and for recording more than enough; 0 for the defaults
    char *hearth;   // this program
    char *scratch;  // a folder of Hearth's own
    struct arena strings;
    struct words binaries;    // that the build makes and the run uses
    struct timespec built_at; // when the last build began, by the clock of the file system
};

// Chooses the compiler too, unless `cc` is set.
MUST_USE struct error *project_init(struct project *project);
void project_deinit(struct project *project);

// The text lasts as long as the project.
PRINTF_LIKE(2) const char *project_format(struct project *project, const char *format, ...);

// Runs one of Hearth's own commands. `arguments` lacks the program, and is ended by null.
MUST_USE struct error *project_hearth(struct project *project, const char *title,
                                      const char *const *arguments, struct buffer *output);
MUST_USE struct error *project_ask_hearth(struct project *project, const char *title,
                                          const char *const *arguments, json_object **answer);

// Builds with what `hearth flags` prints for `request`, or plainly for null. Fails if a binary that
// is known was not made anew.
MUST_USE struct error *project_build(struct project *project, const char *title,
                                     const char *const *request);
MUST_USE struct error *project_test(struct project *project, const char *const *request);

bool project_has_made(const struct project *project, const char *path);
MUST_USE struct error *error_nothing_rebuilt(const char *what);
MUST_USE struct error *error_flags_ignored(const char *binary, const char *sign);

// These copy the binaries aside under a name, copy them back, and compare them with the copies.
MUST_USE struct error *project_save(struct project *project, const char *name);
MUST_USE struct error *project_restore(struct project *project, const char *name);
MUST_USE struct error *project_has_code_of(const struct project *project, const char *name,
                                           bool *is_same);

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
