#include "convert/code/records.h"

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
