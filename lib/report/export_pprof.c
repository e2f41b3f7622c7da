// pprof's protocol buffer, in gzip. With call stacks it holds those. Otherwise it holds each line
// under the calls that it was inlined through, so that pprof can also list the source.
#include "report/call_tree.h"
#include "report/export.h"
#include "support/text/demangle.h"
#include "support/text/quote.h"

#include <pprof.pb-c.h>
#define ZLIB_CONST
#include <zlib.h>

DEFINE_MAP(source_index, struct name, const struct source_row *, name_hash, name_equal);

struct writer {
    const struct profile *profile;
    struct arena arena;
    struct source_index sources;
    struct names strings;
    struct u64_map function_ids, location_ids;
    VECTOR(Pprof__Function *) functions;
    VECTOR(Pprof__Location *) locations;
    VECTOR(Pprof__Sample *) samples;
    VECTOR(uint64_t) stack; // of locations, outermost first
};

static void writer_deinit(struct writer *writer) {
    arena_deinit(&writer->arena);
    source_index_deinit(&writer->sources);
    names_deinit(&writer->strings);
    u64_map_deinit(&writer->function_ids);
    u64_map_deinit(&writer->location_ids);
    vector_deinit(&writer->functions);
    vector_deinit(&writer->locations);
    vector_deinit(&writer->samples);
    vector_deinit(&writer->stack);
}

#define KEEP(writer, value) arena_copy(&(writer)->arena, &(value), sizeof(value))

static int64_t string_of(struct writer *writer, const char *text) {
    SCOPED(freep) char *valid = quote_as_utf8(text);
    return names_intern(&writer->strings, valid).id;
}

static uint64_t function_of(struct writer *writer, struct name name) {
    uint64_t *id = u64_map_slot(&writer->function_ids, name.id);
    if (*id)
        return *id;
    const struct source_row *source = *source_index_slot(&writer->sources, name);
    const char *symbol = names_string(&writer->profile->names, name);
    SCOPED(freep) char *readable = demangle(symbol);
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = *id = writer->functions.count + 1;
    function.name = string_of(writer, readable);
    function.symbol = string_of(writer, symbol);
    function.file =
        source ? string_of(writer, names_string(&writer->profile->names, source->file)) : 0;
    function.first_line = source ? source->line : 0;
    VECTOR_PUSH(&writer->functions, KEEP(writer, function));
    return *id;
}

static void push_frame(struct writer *writer, struct name function, uint32_t offset) {
    const struct source_row *source = *source_index_slot(&writer->sources, function);
    Pprof__Line line = PPROF__LINE__INIT;
    line.function_id = function_of(writer, function);
    line.line = source && !writer->profile->traits.probes ? source_line(source, offset) : 0;
    uint64_t *id = u64_map_slot(&writer->location_ids, line.function_id << 32 | line.line);
    if (!*id) {
        Pprof__Line *lines[] = {KEEP(writer, line)};
        Pprof__Location location = PPROF__LOCATION__INIT;
        location.id = *id = writer->locations.count + 1;
        location.mapping_id = location.n_lines = 1;
        location.lines = KEEP(writer, lines);
        VECTOR_PUSH(&writer->locations, KEEP(writer, location));
    }
    VECTOR_PUSH(&writer->stack, *id);
}

static void add_sample(struct writer *writer, uint64_t count) {
    if (!count)
        return;
    int64_t value = (int64_t)min_u64(count, INT64_MAX);
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    size_t depth = sample.n_location_ids = writer->stack.count;
    sample.location_ids = arena_copy(&writer->arena, writer->stack.items, depth * sizeof(uint64_t));
    for (size_t i = 0; i < depth; i++)
        sample.location_ids[i] = writer->stack.items[depth - 1 - i];
    sample.n_values = 1;
    sample.values = KEEP(writer, value);
    VECTOR_PUSH(&writer->samples, KEEP(writer, sample));
}

static void add_at(struct writer *writer, struct name function, uint32_t offset, uint64_t count) {
    push_frame(writer, function, offset);
    add_sample(writer, count);
    writer->stack.count--;
}

// A function's own total is shared among its lines, so that the sums are those of `hearth show`.
static void add_lines(struct writer *writer, const struct samples *samples) {
    uint64_t left = samples_self(samples), weight_left = 0;
    VECTOR_FOR_EACH (line, &samples->lines)
        count_add(&weight_left, line->count);
    VECTOR_FOR_EACH (line, &samples->lines) {
        uint64_t weight = min_u64(line->count, weight_left);
        uint64_t part = weight ? (unsigned __int128)left * weight / weight_left : 0;
        add_at(writer, samples->name, line->at.line, part);
        left -= part;
        weight_left -= weight;
    }
    add_at(writer, samples->name, 0, left);
    VECTOR_FOR_EACH (inlinee, &samples->inlinees) {
        push_frame(writer, samples->name, inlinee->at.line);
        add_lines(writer, inlinee->samples);
        writer->stack.count--;
    }
}

static struct error *gzip(struct text plain, struct buffer *out) {
    z_stream stream = {.next_in = (const Bytef *)plain.data, .avail_in = plain.size};
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16,
                              MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
    buffer_put_zeros(out, stream.avail_out = deflateBound(&stream, plain.size));
    stream.next_out = (Bytef *)out->items;
    status = status == Z_OK ? deflate(&stream, Z_FINISH) : status;
    out->count = stream.total_out;
    deflateEnd(&stream);
    return status == Z_STREAM_END ? NULL : error_new("cannot compress it: %s", zError(status));
}

static struct error *encode(struct writer *writer, const char *type_name, struct buffer *out) {
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = string_of(writer, type_name);
    type.unit = string_of(writer, "count");
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = mapping.has_functions = 1; // so pprof looks for no binary
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_sample_types = profile.n_mappings = 1;
    profile.sample_types = &(Pprof__ValueType *){&type};
    profile.mappings = &(Pprof__Mapping *){&mapping};
    profile.n_samples = writer->samples.count;
    profile.samples = writer->samples.items;
    profile.n_locations = writer->locations.count;
    profile.locations = writer->locations.items;
    profile.n_functions = writer->functions.count;
    profile.functions = writer->functions.items;
    SCOPED(vector_deinit) VECTOR(char *) strings = {0};
    for (uint32_t id = 0; id < names_limit(&writer->strings); id++)
        VECTOR_PUSH(&strings, (char *)names_string(&writer->strings, (struct name){id}));
    profile.n_strings = strings.count;
    profile.strings = strings.items;

    SCOPED(buffer_deinit) struct buffer plain = {0};
    buffer_put_zeros(&plain, pprof__profile__get_packed_size(&profile));
    pprof__profile__pack(&profile, (uint8_t *)plain.items);
    return gzip(buffer_text(&plain), out);
}

struct error *pprof_write(const struct profile *profile, struct warnings *warnings,
                          struct buffer *out) {
    (void)warnings;
    SCOPED(call_tree_deinit) struct call_tree tree = call_tree_of(profile);
    if (!tree.nodes.count)
        return error_no_code();
    SCOPED(writer_deinit) struct writer writer = {.profile = profile};
    TABLE_FOR_EACH (source, &profile->tables, sources)
        *source_index_slot(&writer.sources, source->function) = source;
    bool has_stacks = TABLE_COUNT(&profile->tables, frames);
    if (has_stacks || profile->traits.full_contexts) {
        VECTOR_FOR_EACH (node, &tree.nodes) {
            writer.stack.count = node->depth;
            push_frame(&writer, node->function, 0);
            add_sample(&writer, node->self);
        }
    } else {
        VECTOR_FOR_EACH (root, &profile->roots)
            add_lines(&writer, root->samples);
    }
    return encode(&writer, has_stacks ? "samples" : "executed_bytes", out);
}
