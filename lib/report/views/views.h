// The views of a profile. Each adds its own members to the facts, and may read those of the views
// that are declared before it. Private to lib/report.
#pragma once

#include "analysis/sharing/sharing.h"
#include "analysis/staleness/staleness.h"
#include "report/facts.h"
#include "support/machine.h"

struct position {
    struct name file;
    uint32_t line;
};

struct subject {
    const struct profile *profile;
    const struct fact_options *options;
    json_object *facts;
    json_object *totals; // of whole lists, however many of their rows are shown

    const struct source_row **sources; // by name id; null where not known
    struct position *hottest_lines;    // likewise, of each function, once view_lines has run
    const struct object_row **objects; // likewise, by the object's key
    struct u64_map processes;          // id -> a small number, from 1
    struct name main_build;            // of merged builds, the ID of the most sampled

    struct code_index *binary_code; // these two are null without a binary
    struct object_index *binary_objects;

    struct sharing_analysis sharing; // view_sharing puts the worst first
    struct staleness staleness;      // all zero without a binary
};

void view_lines(struct subject *subject);
void view_functions(struct subject *subject);
void view_tree(struct subject *subject);
void view_objects(struct subject *subject);
void view_layout(struct subject *subject);
void view_sharing(struct subject *subject);
void view_fields(struct subject *subject);
void view_cycles(struct subject *subject);
void view_heap(struct subject *subject);
void view_statistics(struct subject *subject);
void view_misses(struct subject *subject);
void view_staleness(struct subject *subject);
void view_diff(struct subject *subject);
void view_summary(struct subject *subject);
void view_findings(struct subject *subject);

static inline const char *subject_string(const struct subject *subject, struct name name) {
    return names_string(&subject->profile->names, name);
}

static inline int subject_compare(const struct subject *subject, struct name a, struct name b) {
    return names_compare(&subject->profile->names, a, b);
}

// For sorting by falling count, then by text.
int compare_name_counts(const void *left, const void *right, void *subject);

static inline double percent(uint64_t part, uint64_t whole) {
    return whole ? 100 * (double)min_u64(part, whole) / (double)whole : 0;
}

// How many of `count` rows are to be shown.
static inline size_t subject_rows(const struct subject *subject, size_t count) {
    return subject->options->most_rows ? min_u64(count, subject->options->most_rows) : count;
}

// Sets "name" to the symbol, and "demangled" too if that differs.
void set_symbol(json_object *row, const char *symbol);

// Sets "key", the symbol and "unit".
void set_object(const struct subject *subject, json_object *row, struct name object);

// The touched part of an object as its source names it, or null. The caller frees the result.
char *subject_field(const struct subject *subject, const struct access_row *access);

// Sets "process" and "thread".
void set_thread(const struct subject *subject, json_object *row, uint64_t process, uint32_t thread);

// A symbol as people should see it, from a row that set_symbol filled.
const char *row_title(json_object *row);

const char *region_name(uint32_t region);

// A read-modify-write is a read and a write, but one access.
struct access_sum {
    uint64_t accesses, reads, writes, atomic;
};

void access_sum_add(struct access_sum *sum, uint32_t kind, uint64_t count);
void set_access_sum(json_object *row, const struct access_sum *sum);
