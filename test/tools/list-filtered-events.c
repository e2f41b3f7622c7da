// Prints the events of a recording that are filtered by latency.
//
//     list-filtered-events RECORDING
#include "perf/scan.h"

#include <stdio.h>

static void skip_change(void *context, const struct change *change) {
    (void)context;
    (void)change;
}

// A text names its events in its samples.
static void read_samples(void *context, unsigned worker, struct sample_reader *reader) {
    (void)context;
    (void)worker;
    while (sample_reader_next(reader))
        continue;
}

static void restart(void *context) {
    (void)context;
}

static struct error *list_events(const char *path) {
    SCOPED(stream_closep) struct stream *stream = NULL;
    SCOPED(recording_closep) struct recording *recording = NULL;
    TRY(stream_open(path, &stream));
    TRY(recording_open(stream, NULL, &recording));
    TRY(recording_scan(recording, 1,
                       &(struct scan_visitor){NULL, skip_change, read_samples, restart}));
    VECTOR_FOR_EACH (event, &recording->events)
        if (event->is_latency_filtered)
            puts(event->name);
    return NULL;
}

int main(int argc, char **argv) {
    struct error *err = argc == 2 ? list_events(argv[1]) : error_new("name one recording");
    if (!err)
        return 0;
    fprintf(stderr, "%s\n", err->message);
    error_free(err);
    return 1;
}
