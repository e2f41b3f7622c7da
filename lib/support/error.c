#include "support/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct error *error_from(char *message) {
    struct error *err = xcalloc(1, sizeof(*err));
    err->message = message;
    return err;
}

struct error *error_new(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    return error_from(message);
}

struct error *error_errno(const char *format, ...) {
    const char *cause = strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    SCOPED(freep) char *context = xvasprintf(format, arguments);
    va_end(arguments);
    return error_from(xasprintf("%s: %s", context, cause));
}

struct error *error_wrap(struct error *err, const char *format, ...) {
    if (!err)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    SCOPED(freep) char *context = xvasprintf(format, arguments);
    va_end(arguments);
    SCOPED(freep) char *cause = err->message;
    err->message = xasprintf("%s: %s", context, cause);
    return err;
}

struct error *error_hint(struct error *err, const char *format, ...) {
    if (!err || err->hint)
        return err;
    va_list arguments;
    va_start(arguments, format);
    err->hint = xvasprintf(format, arguments);
    va_end(arguments);
    return err;
}

void error_free(struct error *err) {
    if (!err)
        return;
    free(err->message);
    free(err->hint);
    free(err);
}

static bool warnings_contain(const struct warnings *warnings, const char *message) {
    VECTOR_FOR_EACH (earlier, warnings)
        if (strcmp((*earlier)->message, message) == 0)
            return true;
    return false;
}

void warnings_add(struct warnings *warnings, struct error *warning) {
    if (warnings && !warnings_contain(warnings, warning->message))
        VECTOR_PUSH(warnings, warning);
    else
        error_free(warning);
}

void warnings_deinit(struct warnings *warnings) {
    VECTOR_FOR_EACH (warning, warnings)
        error_free(*warning);
    vector_deinit(warnings);
}
