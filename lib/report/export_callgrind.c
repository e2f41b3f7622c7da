// A record's self count is shared among its lines by their counts, so functions weigh what
// `hearth show` says. Inlining is written as a call. The format wants the cost of each real call,
// which a profile lacks: as in gprof, all calls to a function are taken to cost the same.
#include "profile/order.h"
#include "report/call_tree.h"
#include "report/export.h"
#include "support/text/demangle.h"
#include "support/text/quote.h"

#include <inttypes.h>

enum { MOST_CALL_DEPTH = 2000 };

struct function {
    const struct source_row *source;
    VECTOR(const struct samples *) records; // one for each context
    uint64_t calls, inclusive;
    enum { UNSEEN, OPEN, SETTLED } state;
};

struct writer {
    const struct profile *profile;
    struct profile_order order;
    struct function *functions;          // by name id
    struct u64_map file_ids, symbol_ids; // the abbreviations given so far
    uint64_t total;
    struct buffer *out;
};

static void writer_deinit(struct writer *writer) {
    for (size_t id = 0; id < names_limit(&writer->profile->names); id++)
        vector_deinit(&writer->functions[id].records);
    free(writer->functions);
    profile_order_deinit(&writer->order);
    u64_map_deinit(&writer->file_ids);
    u64_map_deinit(&writer->symbol_ids);
}

static uint64_t share_of(uint64_t amount, uint64_t part, uint64_t whole) {
    return whole ? (uint64_t)((__uint128_t)amount * min_u64(part, whole) / whole) : 0;
}

static void count_calls(struct writer *writer, const struct samples *samples) {
    VECTOR_FOR_EACH (line, &samples->lines)
        VECTOR_FOR_EACH (target, &line->targets)
            count_add(&writer->functions[target->name.id].calls, target->count);
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        count_calls(writer, inlinee->samples);
}

static uint64_t record_cost(struct writer *writer, const struct samples *samples, unsigned depth);

// A call that closes a cycle costs nothing, since its callee is being counted already.
static uint64_t call_cost(struct writer *writer, struct name_count target, unsigned depth) {
    struct function *callee = &writer->functions[target.name.id];
    if (callee->state == UNSEEN && depth < MOST_CALL_DEPTH) {
        callee->state = OPEN;
        for (size_t i = 0; i < callee->records.count; i++)
            count_add(&callee->inclusive, record_cost(writer, callee->records.items[i], depth + 1));
        callee->state = SETTLED;
    }
    return callee->state == SETTLED ? share_of(callee->inclusive, target.count, callee->calls) : 0;
}

static void put_name(struct writer *writer, const char *key, struct u64_map *ids,
                     struct name name) {
    uint64_t *id = u64_map_slot(ids, name.id);
    bool is_new = !*id;
    *id = is_new ? ids->count : *id;
    buffer_printf(writer->out, "%s=(%" PRIu64 ")", key, *id);
    if (is_new) {
        SCOPED(freep) char *readable = demangle(names_string(&writer->profile->names, name));
        SCOPED(freep) char *one_line = quote_for_terminal(readable);
        buffer_printf(writer->out, " %s", *one_line ? one_line : "???");
    }
    buffer_put_u8(writer->out, '\n');
}

static void put_function(struct writer *writer, bool is_callee, struct name function) {
    const struct source_row *source = writer->functions[function.id].source;
    put_name(writer, is_callee ? "cfi" : "fl", &writer->file_ids,
             source ? source->file : (struct name){0});
    put_name(writer, is_callee ? "cfn" : "fn", &writer->symbol_ids, function);
}

static uint32_t line_number(const struct writer *writer, struct name function, struct location at) {
    const struct source_row *source = writer->functions[function.id].source;
    return source && !writer->profile->traits.probes ? source_line(source, at.line) : 0;
}

static void put_call(struct writer *writer, struct name caller, struct location at,
                     struct name_count callee, uint64_t cost) {
    put_function(writer, false, caller);
    put_function(writer, true, callee.name);
    buffer_printf(writer->out, "calls=%" PRIu64 " %u\n%u %" PRIu64 "\n", max_u64(callee.count, 1),
                  line_number(writer, callee.name, (struct location){0}),
                  line_number(writer, caller, at), cost);
}

static void put_lines(struct writer *writer, const struct samples *samples) {
    uint64_t left = samples_self(samples), weight_left = 0;
    count_add(&writer->total, left);
    VECTOR_FOR_EACH (line, &samples->lines)
        count_add(&weight_left, line->count);
    put_function(writer, false, samples->name);
    VECTOR_FOR_EACH (line, &samples->lines) {
        uint64_t cost = share_of(left, line->count, weight_left);
        if (cost)
            buffer_printf(writer->out, "%u %" PRIu64 "\n",
                          line_number(writer, samples->name, line->at), cost);
        left -= cost;
        weight_left -= min_u64(weight_left, line->count);
    }
    if (left)
        buffer_printf(writer->out, "%u %" PRIu64 "\n",
                      line_number(writer, samples->name, (struct location){0}), left);
}

// Writes the record, and on the way any callee whose cost is not yet known.
static uint64_t record_cost(struct writer *writer, const struct samples *samples, unsigned depth) {
    uint64_t sum = samples_self(samples);
    put_lines(writer, samples);
    VECTOR_FOR_EACH (line, &samples->lines) {
        SCOPED(vector_deinit) struct name_counts targets =
            order_by_count(&writer->order, &line->targets);
        VECTOR_FOR_EACH (target, &targets) {
            uint64_t cost = call_cost(writer, *target, depth);
            put_call(writer, samples->name, line->at, *target, cost);
            count_add(&sum, cost);
        }
    }
    SCOPED(vector_deinit) struct inlinee_list inlinees = order_inlinees(&writer->order, samples);
    VECTOR_FOR_EACH (inlinee, &inlinees) {
        const struct samples *callee = inlinee->samples;
        uint64_t cost = record_cost(writer, callee, depth + 1);
        uint64_t entries = callee->lines.count ? callee->lines.items[0].count : 0;
        put_call(writer, samples->name, inlinee->at, (struct name_count){callee->name, entries},
                 cost);
        count_add(&sum, cost);
    }
    return sum;
}

struct error *callgrind_write(const struct profile *profile, struct warnings *warnings,
                              struct buffer *out) {
    (void)warnings;
    if (!profile->roots.count)
        return error_no_code();
    SCOPED(writer_deinit) struct writer writer = {
        profile, profile_order_of(profile),
        xcalloc(names_limit(&profile->names), sizeof(struct function)), .out = out};
    TABLE_FOR_EACH (source, &profile->tables, sources)
        writer.functions[source->function.id].source = source;
    VECTOR_FOR_EACH (root, &writer.order.roots) {
        VECTOR_PUSH(&writer.functions[root->samples->name.id].records, root->samples);
        count_calls(&writer, root->samples);
    }
    buffer_put_string(out, "# callgrind format\nversion: 1\ncreator: hearth " HEARTH_VERSION "\n"
                           "positions: line\nevents: Samples\n\n");
    // Starting from what nothing calls cuts each cycle at its back edge.
    VECTOR_FOR_EACH (root, &writer.order.roots)
        if (!writer.functions[root->samples->name.id].calls)
            call_cost(&writer, (struct name_count){root->samples->name, 0}, 0);
    VECTOR_FOR_EACH (root, &writer.order.roots)
        call_cost(&writer, (struct name_count){root->samples->name, 0}, 0);
    buffer_printf(out, "\ntotals: %" PRIu64 "\n", writer.total);
    return NULL;
}
