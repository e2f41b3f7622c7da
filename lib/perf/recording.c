#include "perf/recording.h"

#include "perf/data/perf_data.h"
#include "perf/pprof/stacks.h"
#include "perf/script/script.h"

static struct error *foreign_file_error(struct text head) {
    static const struct {
        const char *magic, *what, *hint;
    } look_alikes[] = {
        {"\177ELF", "an ELF file", "pass a binary with --binary, and its recording as the input"},
        {"\x1f\x8b", "compressed with gzip", "unpack it through a pipe: zcat FILE | hearth ... -"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd",
         "unpack it through a pipe: zstdcat FILE | hearth ... -"},
        {"\xff\xfe", "UTF-16 text", "save it as UTF-8"},
        {"\xfe\xff", "UTF-16 text", "save it as UTF-8"},
        {"\x84\xe4\xd0\xb1", "a finished profile", "see it with hearth show, or use hearth merge"},
        {"PERFFILE", "in perf's first format, from before Linux 3.2",
         "print it with perf script --show-mmap-events, and pass that text"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(look_alikes); i++)
        if (text_starts_with(head, look_alikes[i].magic))
            return error_hint(error_new("not a recording: the file is %s", look_alikes[i].what),
                              "%s", look_alikes[i].hint);
    return error_hint(
        error_new("not a recording: neither perf.data, nor text that perf prints, nor pprof"),
        "make one with hearth record -- COMMAND, or with perf record");
}

struct error *recording_open(struct stream *stream, struct warnings *warnings,
                             struct recording **out) {
    static const struct recording_format *const formats[] = {&perf_data_format, &gperftools_format,
                                                             &pprof_format, &script_format};
    SCOPED(recording_closep) struct recording *recording = xcalloc(1, sizeof(*recording));
    recording->stream = stream;
    recording->warnings = warnings;
    pthread_mutex_init(&recording->names_lock, NULL);
    for (size_t i = 0; i < ARRAY_COUNT(formats) && !recording->format; i++)
        if (formats[i]->recognizes(stream_head(stream)))
            recording->format = formats[i];
    if (!recording->format)
        return foreign_file_error(stream_head(stream));
    TRY(recording->format->open(recording));
    *out = TAKE(recording);
    return NULL;
}

void recording_close(struct recording *recording) {
    if (!recording)
        return;
    if (recording->reader)
        recording->format->close(recording->reader);
    pthread_mutex_destroy(&recording->names_lock);
    names_deinit(&recording->names);
    vector_deinit(&recording->events);
    vector_deinit(&recording->changes);
    build_id_index_deinit(&recording->build_ids);
    free(recording);
}

struct error *recording_rewind(struct recording *recording) {
    recording->format->close(TAKE(recording->reader));
    recording->ended = false;
    recording->rounds = recording->lost = recording->aux_bytes = 0;
    recording->events.count = 0;
    TRY(stream_seek(recording->stream, 0));
    return recording->format->open(recording);
}

static struct name recording_name(struct recording *recording, struct text text,
                                  const char **string) {
    pthread_mutex_lock(&recording->names_lock);
    struct name name = names_intern_text(&recording->names, text);
    if (string)
        *string = names_string(&recording->names, name);
    pthread_mutex_unlock(&recording->names_lock);
    return name;
}

const char *recording_intern(struct recording *recording, struct text text) {
    const char *string;
    recording_name(recording, text, &string);
    return string;
}

struct build_id recording_build_id(struct recording *recording, const char *path) {
    const struct build_id *id = build_id_index_find(
        &recording->build_ids, recording_name(recording, text_from(path), NULL));
    return id ? *id : (struct build_id){0};
}

void recording_add_build_id(struct recording *recording, struct text path, struct build_id id) {
    *build_id_index_slot(&recording->build_ids, recording_name(recording, path, NULL)) = id;
}

void recording_add_change(struct recording *recording, struct change change) {
    change.serial = recording->changes.count;
    VECTOR_PUSH(&recording->changes, change);
}

void recording_warn(struct recording *recording, struct error *warning) {
    warnings_add(recording->warnings, error_wrap(warning, "%s", recording->stream->name));
}

void chunk_deinit(struct chunk *chunk) {
    buffer_deinit(&chunk->bytes);
    vector_deinit(&chunk->samples);
}

const struct sample *sample_reader_next(struct sample_reader *reader) {
    struct sample *sample = &reader->sample;
    *sample = (struct sample){
        .time = TIME_UNKNOWN, .pid = PID_UNKNOWN, .tid = PID_UNKNOWN, .period = 1, .repeats = 1};
    reader->branches.count = reader->callers.count = 0;
    reader->caller_files.count = reader->accesses.count = 0;
    if (!reader->recording->format->next_sample(reader))
        return NULL;
    sample->branches = reader->branches.items;
    sample->branch_count = reader->branches.count;
    sample->callers = reader->callers.items;
    sample->caller_count = reader->callers.count;
    sample->caller_files = reader->caller_files.count ? reader->caller_files.items : NULL;
    sample->accesses = reader->accesses.items;
    sample->access_count = reader->accesses.count;
    sample->registers = reader->registers;
    return sample;
}

void sample_reader_deinit(struct sample_reader *reader) {
    vector_deinit(&reader->branches);
    vector_deinit(&reader->callers);
    vector_deinit(&reader->caller_files);
    vector_deinit(&reader->accesses);
}
