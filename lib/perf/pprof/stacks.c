#include "perf/pprof/stacks.h"

#include "support/io/file.h"

enum { ONLY_PID = 1, CHUNK_SAMPLES = 4096 };

struct error *stacks_open(struct recording *recording, struct buffer *input) {
    recording->reader = xcalloc(1, sizeof(struct stack_list));
    VECTOR_PUSH(&recording->events, (struct event){.name = "cpu"});
    TRY(stream_read(recording->stream, (size_t)FILE_MOST_BYTES + 1, input));
    if (input->count > FILE_MOST_BYTES)
        return error_hint(error_new("the profile is too large"), "convert it in parts");
    return NULL;
}

void stacks_add(struct stack_list *stacks, uint64_t count) {
    size_t first = stacks->count ? VECTOR_LAST(stacks)->first + VECTOR_LAST(stacks)->depth : 0;
    VECTOR_PUSH(stacks, (struct counted_stack){first, stacks->addresses.count - first, count});
}

void stacks_add_mapping(struct recording *recording, struct change mapping, struct text file) {
    mapping.kind = CHANGE_MAP;
    mapping.pid = mapping.tid = ONLY_PID;
    mapping.name = recording_intern(recording, file);
    mapping.executable = true;
    recording_add_change(recording, mapping);
}

struct error *stacks_read_chunk(struct recording *recording, struct chunk *chunk) {
    struct stack_list *stacks = recording->reader;
    for (; stacks->next < stacks->count && chunk->samples.count < CHUNK_SAMPLES; stacks->next++)
        chunk_add_sample(chunk, (struct sample_ref){stacks->next, .order = stacks->next + 1});
    recording->ended = stacks->next == stacks->count;
    recording->rounds++;
    return NULL;
}

bool stacks_next_sample(struct sample_reader *reader) {
    if (reader->next == reader->chunk->samples.count)
        return false;
    const struct stack_list *stacks = reader->recording->reader;
    struct sample_ref ref = reader->chunk->samples.items[reader->next++];
    struct counted_stack stack = stacks->items[ref.offset];
    struct sample *sample = &reader->sample;
    sample->order = ref.order;
    sample->pid = sample->tid = ONLY_PID;
    sample->repeats = stack.count;
    sample->ip = stack.depth ? stacks->addresses.items[stack.first] : 0;
    for (size_t i = 0; i < stack.depth && stack.depth > 1; i++)
        VECTOR_PUSH(&reader->callers, stacks->addresses.items[stack.first + i]);
    return true;
}

void stacks_close(void *reader) {
    struct stack_list *stacks = reader;
    vector_deinit(&stacks->addresses);
    vector_deinit(stacks);
    free(stacks);
}
