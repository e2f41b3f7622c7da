#include "perf/script/script.h"

#include "perf/script/reader.h"

enum { CHUNK_SIZE = 512 << 10, MOST_SAMPLE_MIB = 16 };

static bool script_recognizes(struct text head) {
    if (memchr(head.data, '\0', head.size))
        return false;
    head = text_skip_bom(head);
    size_t likely = 0, unlikely = 0;
    uint64_t time;
    for (struct line line; script_take_line(&head, &line);) {
        if (line.kind == LINE_RECORD || line.kind == LINE_BRANCHES ||
            text_starts_with(line.fields, "# captured on"))
            return true;
        bool is_likely = line.kind == LINE_ADDRESS || script_line_has_address(&line);
        for (struct text word, rest = line.fields; text_take_word(&rest, &word);)
            is_likely |= script_word_is_time(word, &time);
        likely += is_likely;
        unlikely += !is_likely && (line.kind == LINE_OTHER || line.kind == LINE_HEADER);
    }
    return likely > unlikely / 2;
}

static struct error *script_open(struct recording *recording) {
    recording->reader = xcalloc(1, sizeof(struct script_reader));
    VECTOR_PUSH(&recording->events, (struct event){.name = ""});
    struct text head = stream_head(recording->stream);
    if (memchr(head.data, '\r', head.size - 1) && !memchr(head.data, '\n', head.size))
        return error_hint(error_new("its lines end in a carriage return alone"),
                          "save it with LF or CRLF line ends");
    return stream_seek(recording->stream, head.size - text_skip_bom(head).size);
}

static struct error *script_read_chunk(struct recording *recording, struct chunk *chunk) {
    struct script_reader *script = recording->reader;
    struct buffer *partial = &script->partial_sample;
    if (partial->count > MOST_SAMPLE_MIB << 20)
        return error_hint(error_new("a line or a sample is longer than %d MiB", MOST_SAMPLE_MIB),
                          "check that the text has kept its line breaks");
    size_t wanted = max_u64(CHUNK_SIZE, partial->count);
    chunk->position = recording->stream->pos - partial->count;
    buffer_put(&chunk->bytes, partial->items, partial->count);
    TRY(stream_read(recording->stream, wanted, &chunk->bytes));
    recording->ended = chunk->bytes.count - partial->count < wanted;

    // Chunks before the first sample are not decoded, so no other thread reads the shape yet.
    struct text text = buffer_text(&chunk->bytes);
    if (!script->shape.is_known)
        script->shape = script_find_shape(text);
    size_t whole = recording->ended ? text.size : script_whole_samples_size(&script->shape, text);
    partial->count = 0;
    buffer_put(partial, text.data + whole, text.size - whole);
    chunk->bytes.count = whole;
    script_read_changes(recording, chunk);
    chunk->has_samples = script->shape.is_known && whole;
    chunk->last_order = chunk->position + whole - 1;
    recording->rounds++;
    return NULL;
}

static void script_close(void *reader) {
    struct script_reader *script = reader;
    buffer_deinit(&script->partial_sample);
    free(script);
}

const struct recording_format script_format = {
    .name = "perf text",
    .recognizes = script_recognizes,
    .open = script_open,
    .read_chunk = script_read_chunk,
    .next_sample = script_next_sample,
    .close = script_close,
};
