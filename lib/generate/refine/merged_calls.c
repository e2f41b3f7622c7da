// When two inlined calls of one function end alike, the optimiser keeps one copy of that code and
// says that it was called from line 0. The compiler looks only at the real calls, and would find
// their ends never run. Each piece goes to the calls that lack it, by how often they ran.
#include "generate/refine/refine.h"

struct real_call {
    struct samples *samples;
    double weight;
    bool lacks_piece;
};

DEFINE_VECTOR(real_calls, struct real_call);

static void add_line_share(struct samples *into, const struct body_line *line, double share) {
    struct body_line *sum = samples_line(into, line->at);
    count_add(&sum->count, count_times(line->count, share));
    VECTOR_FOR_EACH (target, &line->targets)
        if (count_times(target->count, share))
            name_counts_add(&sum->targets, target->name, count_times(target->count, share));
}

static void add_vtables_share(struct samples *into, const struct samples *from, double share) {
    VECTOR_FOR_EACH (site, &from->vtable_sites)
        VECTOR_FOR_EACH (vtable, &site->vtables)
            if (count_times(vtable->count, share))
                name_counts_add(samples_vtables(into, site->at), vtable->name,
                                count_times(vtable->count, share));
}

static void add_inlinee_share(struct profile *profile, struct samples *caller,
                              const struct inlinee *inlinee, double share) {
    const struct samples *from = inlinee->samples;
    struct samples *into = samples_inlinee(profile, caller, inlinee->at, from->name);
    count_add(&into->total, count_times(from->total, share));
    add_vtables_share(into, from, share);
    VECTOR_FOR_EACH (line, &from->lines)
        add_line_share(into, line, share);
    VECTOR_FOR_EACH (inner, &from->inlinees)
        add_inlinee_share(profile, into, inner, share);
}

// How often a call ran. Its first line may have moved, and its later ones may be in a loop.
static uint64_t estimate_calls(const struct samples *samples) {
    if (!samples)
        return 0;
    VECTOR_FOR_EACH (line, &samples->lines)
        if (line->count)
            return line->count;
    VECTOR_FOR_EACH (inlinee, &samples->inlinees) {
        uint64_t calls = estimate_calls(inlinee->samples);
        if (calls)
            return calls;
    }
    return 0;
}

// Where every real call has some of a piece, they all get more.
static double share_of(const struct real_calls *real_calls, const struct real_call *real_call) {
    double lacking = 0, all = 0;
    VECTOR_FOR_EACH (other, real_calls) {
        lacking += other->lacks_piece ? other->weight : 0;
        all += other->weight;
    }
    return !lacking                 ? real_call->weight / all
           : real_call->lacks_piece ? real_call->weight / lacking
                                    : 0;
}

static void share_out(struct profile *profile, const struct samples *merged,
                      struct real_calls *real_calls) {
    VECTOR_FOR_EACH (real_call, real_calls) {
        double share = share_of(real_calls, real_call);
        count_add(&real_call->samples->total, count_times(merged->total, share));
        add_vtables_share(real_call->samples, merged, share);
    }
    VECTOR_FOR_EACH (line, &merged->lines) {
        VECTOR_FOR_EACH (real_call, real_calls) {
            const struct body_line *own = samples_find_line(real_call->samples, line->at);
            real_call->lacks_piece = !own || !own->count;
        }
        VECTOR_FOR_EACH (real_call, real_calls)
            add_line_share(real_call->samples, line, share_of(real_calls, real_call));
    }
    VECTOR_FOR_EACH (inlinee, &merged->inlinees) {
        VECTOR_FOR_EACH (real_call, real_calls)
            real_call->lacks_piece = !estimate_calls(
                samples_find_inlinee(real_call->samples, inlinee->at, inlinee->samples->name));
        VECTOR_FOR_EACH (real_call, real_calls)
            add_inlinee_share(profile, real_call->samples, inlinee,
                              share_of(real_calls, real_call));
    }
}

// Returns whether there was a call to give it to.
static bool give_to_real_calls(struct profile *profile, struct samples *caller,
                               const struct inlinee *merged) {
    SCOPED(vector_deinit) struct real_calls real_calls = {0};
    VECTOR_FOR_EACH (call, &caller->inlinees) {
        if (call->at.line == merged->at.line ||
            !name_equal(call->samples->name, merged->samples->name))
            continue;
        uint64_t calls = estimate_calls(call->samples);
        if (calls)
            VECTOR_PUSH(&real_calls, (struct real_call){.samples = call->samples, .weight = calls});
    }
    if (real_calls.count)
        share_out(profile, merged->samples, &real_calls);
    return real_calls.count;
}

// `line_zero` holds, by the name of each function with such a call, the offset of line 0, plus 1.
static void mend(struct profile *profile, struct samples *caller, const struct u64_map *line_zero) {
    const uint64_t *offset = u64_map_find(line_zero, caller->name.id);
    for (size_t i = caller->inlinees.count; offset && i--;) {
        struct inlinee *call = &caller->inlinees.items[i];
        if (call->at.line + 1 != *offset || !give_to_real_calls(profile, caller, call))
            continue;
        samples_clear(call->samples);
        memmove(call, call + 1, (--caller->inlinees.count - i) * sizeof(*call));
    }
    VECTOR_FOR_EACH (call, &caller->inlinees)
        mend(profile, call->samples, line_zero);
}

static void find_merged_calls(struct generator *generator, const struct source_place *place,
                              struct u64_map *line_zero) {
    for (; place && place->scope; place++)
        for (const struct source_scope *scope = place->scope; scope->caller; scope = scope->caller)
            if (!scope->call.line)
                *u64_map_slot(line_zero, generator_name(generator, scope->caller->function).id) =
                    location_whole(scope->caller, scope->call).line + 1;
}

void share_out_merged_calls(struct generator *generator) {
    SCOPED(u64_map_deinit) struct u64_map line_zero = {0};
    VECTOR_FOR_EACH (function, &generator->sampled)
        VECTOR_FOR_EACH (piece, &(*function)->pieces)
            find_merged_calls(generator, binary_place_at(generator->binary, piece->start),
                              &line_zero);
    VECTOR_FOR_EACH (root, &generator->profile->roots)
        mend(generator->profile, root->samples, &line_zero);
}
