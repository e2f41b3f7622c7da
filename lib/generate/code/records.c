#include "generate/code/records.h"

void samples_add_count(struct samples *samples, struct location at, uint64_t count) {
    count_add(&samples_line(samples, at)->count, count);
    count_add(&samples->total, count);
}

void samples_add_call(struct samples *samples, struct location at, struct name callee,
                      uint64_t count) {
    name_counts_add(&samples_line(samples, at)->targets, callee, count);
}

void samples_include_inlinees(struct samples *samples) {
    VECTOR_FOR_EACH (inlinee, &samples->inlinees) {
        samples_include_inlinees(inlinee->samples);
        count_add(&samples->total, inlinee->samples->total);
    }
}

void samples_total_lines(struct samples *samples) {
    samples->total = 0;
    VECTOR_FOR_EACH (line, &samples->lines)
        count_add(&samples->total, line->count);
    VECTOR_FOR_EACH (inlinee, &samples->inlinees) {
        samples_total_lines(inlinee->samples);
        count_add(&samples->total, inlinee->samples->total);
    }
}

void samples_cover_calls(struct samples *samples) {
    VECTOR_FOR_EACH (line, &samples->lines) {
        uint64_t calls = 0;
        VECTOR_FOR_EACH (target, &line->targets)
            count_add(&calls, target->count);
        line->count = max_u64(line->count, calls);
    }
}

static void add_name_counts(struct name_counts *into, const struct name_counts *from) {
    VECTOR_FOR_EACH (entry, from)
        name_counts_add(into, entry->name, entry->count);
}

void samples_absorb(struct profile *profile, struct samples *into, const struct samples *from) {
    if (into->checksum && into->checksum != from->checksum)
        return;
    into->checksum = from->checksum;
    count_add(&into->total, from->total);
    count_add(&into->head, from->head);
    VECTOR_RESERVE(&into->lines, from->lines.count);
    VECTOR_FOR_EACH (line, &from->lines) {
        struct body_line *sum = samples_line(into, line->at);
        count_add(&sum->count, line->count);
        add_name_counts(&sum->targets, &line->targets);
    }
    VECTOR_FOR_EACH (site, &from->vtable_sites)
        add_name_counts(samples_vtables(into, site->at), &site->vtables);
    VECTOR_FOR_EACH (inlinee, &from->inlinees) {
        size_t before = into->inlinees.count;
        struct samples *sum = samples_inlinee(profile, into, inlinee->at, inlinee->samples->name);
        if (into->inlinees.count > before)
            sum->attributes = inlinee->samples->attributes;
        samples_absorb(profile, sum, inlinee->samples);
    }
}
