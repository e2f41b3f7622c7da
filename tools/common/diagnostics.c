#include "common/diagnostics.h"

#include "support/text/quote.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_DRAW_MS = 250, REDRAW_MS = 100, BAR_WIDTH = 30 };

// There is one terminal, so there is one bar.
static struct {
    uint64_t next_draw_ms;
    bool visible;
} bar;

// A file's name can hold anything, and a terminal would obey it.
static void print_line(const char *label, const char *text) {
    SCOPED(freep) char *printable = quote_for_terminal(text);
    fprintf(stderr, "%s: %s\n", label, printable);
}

static void print_diagnostic(const char *severity, const struct error *err) {
    progress_end();
    print_line(severity, err->message);
    if (err->hint)
        print_line("hint", err->hint);
}

int diagnose(struct error *err) {
    if (!err)
        return 0;
    print_diagnostic("error", err);
    error_free(err);
    return EXIT_BAD_INPUT;
}

void diagnose_warning(struct error *warning) {
    if (warning)
        print_diagnostic("warning", warning);
    error_free(warning);
}

void diagnose_warnings(struct warnings *warnings) {
    VECTOR_FOR_EACH (warning, warnings)
        print_diagnostic("warning", *warning);
    warnings_deinit(warnings);
}

static uint64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void progress_draw(void *label, uint64_t done, uint64_t total) {
    if (now_ms() < bar.next_draw_ms)
        return;
    bar.next_draw_ms = now_ms() + REDRAW_MS;
    bar.visible = true;
    SCOPED(freep) char *printable = quote_for_terminal(label);
    fprintf(stderr, "\r\033[K%.32s ", printable);
    if (total) {
        double share = done < total ? (double)done / (double)total : 1;
        fprintf(stderr, "[%-*.*s] %3.0f%% ", BAR_WIDTH, (int)(share * BAR_WIDTH),
                "##############################", 100 * share);
    }
    fprintf(stderr, "%.0f MB", (double)done / 1e6);
}

struct progress progress_begin(const char *label) {
    if (!isatty(STDERR_FILENO))
        return (struct progress){0};
    if (!bar.next_draw_ms)
        bar.next_draw_ms = now_ms() + FIRST_DRAW_MS;
    return (struct progress){progress_draw, (void *)label};
}

void progress_end(void) {
    if (bar.visible)
        fputs("\r\033[K", stderr);
    bar.visible = false;
}
