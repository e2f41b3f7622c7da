// Errors as values. Null is success. Each layer adds what it alone knows, and a tool prints the
// result once. A warning is the same kind of object, put on a list instead of returned.
#pragma once

#include "support/containers/vector.h"

struct error {
    char *message; // lower case; names the file and the values seen
    char *hint;    // the next step, or null when the cause is not known
};

MUST_USE PRINTF_LIKE(1) struct error *error_new(const char *format, ...);

// Like error_new, followed by the description of errno.
MUST_USE PRINTF_LIKE(1) struct error *error_errno(const char *format, ...);

// Puts context in front of the message. Passes null through.
MUST_USE PRINTF_LIKE(2) struct error *error_wrap(struct error *err, const char *format, ...);

// Sets the hint, unless a layer nearer the cause already has. Passes null through.
MUST_USE PRINTF_LIKE(2) struct error *error_hint(struct error *err, const char *format, ...);

void error_free(struct error *err);
DEFINE_GUARD(struct error, error_free)

// Returns the error of `call`, if it has one, from the calling function.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        struct error *tried_ = (call);                                                             \
        if (tried_)                                                                                \
            return tried_;                                                                         \
    } while (0)

DEFINE_VECTOR(warnings, struct error *);

// Takes `warning` over. A repeat of an earlier one is dropped, as is any when the list is null.
void warnings_add(struct warnings *warnings, struct error *warning);
void warnings_deinit(struct warnings *warnings);
