// Functions by heat: "functions" for their own bodies, and "inlined" for their copies in others.
#include "report/call_tree.h"
#include "report/views/views.h"

struct function_sum {
    struct name name;
    uint64_t total, self, head, copies;
    uint32_t open_copies; // on the path being walked, where recursion must not count twice
};

DEFINE_VECTOR(function_sums, struct function_sum);

static void sum_add(struct function_sum *sum, const struct samples *samples) {
    sum->name = samples->name;
    sum->copies++;
    count_add(&sum->head, samples->head);
    count_add(&sum->self, samples_self(samples));
    if (!sum->open_copies)
        count_add(&sum->total, samples->total);
}

static void sum_inlinees(struct function_sum *by_name, const struct samples *caller) {
    VECTOR_FOR_EACH (inlinee, &caller->inlinees) {
        struct function_sum *sum = &by_name[inlinee->samples->name.id];
        sum_add(sum, inlinee->samples);
        sum->open_copies++;
        sum_inlinees(by_name, inlinee->samples);
        sum->open_copies--;
    }
}

static int compare_sums(const void *left, const void *right, void *subject) {
    const struct function_sum *a = left, *b = right;
    return a->total != b->total ? COMPARE(b->total, a->total)
                                : subject_compare(subject, a->name, b->name);
}

static struct function_sums hottest_first(const struct subject *subject,
                                          const struct function_sum *by_name) {
    struct function_sums sums = {0};
    for (size_t id = 0; id < names_limit(&subject->profile->names); id++)
        if (by_name[id].copies)
            VECTOR_PUSH(&sums, by_name[id]);
    VECTOR_SORT_WITH(&sums, compare_sums, subject);
    return sums;
}

static void list_functions(struct subject *subject, const struct function_sums *sums,
                           bool are_inlined) {
    const char *key = are_inlined ? "inlined" : "functions";
    json_set_count(subject->totals, key, sums->count);
    json_object *list = json_set_list(subject->facts, key);
    for (size_t i = 0; i < subject_rows(subject, sums->count); i++) {
        const struct function_sum *sum = &sums->items[i];
        json_object *row = json_append_object(list);
        set_symbol(row, subject_string(subject, sum->name));
        json_set_count(row, "total", sum->total);
        json_set_count(row, "self", sum->self);
        json_set_count(row, are_inlined ? "copies" : "head", are_inlined ? sum->copies : sum->head);
        const struct source_row *source = subject->sources[sum->name.id];
        if (source) {
            json_set_string(row, "file", subject_string(subject, source->file));
            json_set_count(row, "line", source->line);
        }
        struct position hottest = subject->hottest_lines[sum->name.id];
        if (hottest.line) {
            json_set_string(row, "hottest_file", subject_string(subject, hottest.file));
            json_set_count(row, "hottest_line", hottest.line);
        }
    }
}

// The functions that hold nine tenths of the counts, and the coldest among them.
static void measure_core(struct subject *subject, const struct function_sums *sums,
                         uint64_t total) {
    uint64_t covered = 0;
    size_t count = 0;
    while (count < sums->count && covered < total - total / 10)
        count_add(&covered, sums->items[count++].total);
    json_set_count(subject->totals, "core_functions", count);
    json_set_count(subject->totals, "core_least", count ? sums->items[count - 1].total : 0);
}

void view_functions(struct subject *subject) {
    size_t limit = names_limit(&subject->profile->names);
    SCOPED(freep) struct function_sum *bodies = xcalloc(limit, sizeof(*bodies));
    SCOPED(freep) struct function_sum *copies = xcalloc(limit, sizeof(*copies));
    uint64_t total = 0;
    VECTOR_FOR_EACH (root, &subject->profile->roots) {
        sum_add(&bodies[root->samples->name.id], root->samples);
        sum_inlinees(copies, root->samples);
        count_add(&total, root->samples->total);
    }
    SCOPED(vector_deinit) struct function_sums functions = hottest_first(subject, bodies);
    SCOPED(vector_deinit) struct function_sums inlined = hottest_first(subject, copies);
    json_set_count(subject->totals, "code", total);
    list_functions(subject, &functions, false);
    list_functions(subject, &inlined, true);
    measure_core(subject, &functions, total);
}
