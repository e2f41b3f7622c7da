#include "tally/counting/series.h"

struct unwinder **series_unwinder(struct series *series, size_t tag_index) {
    while (series->unwinders.count <= tag_index)
        VECTOR_PUSH(&series->unwinders, NULL);
    return &series->unwinders.items[tag_index];
}

static void absorb_account(struct series *into, const struct series *from) {
    count_add(&into->samples, from->samples);
    count_add(&into->weighed, from->weighed);
    count_add(&into->weight, from->weight);
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        count_add(&into->dropped[reason], from->dropped[reason]);
    MAP_FOR_EACH (module_drop, &from->module_drops)
        count_add(module_drop_counts_slot(&into->module_drops, module_drop->key),
                  module_drop->value);
    MAP_FOR_EACH (time, &from->times)
        count_add(time_counts_slot(&into->times, time->key), time->value);
    MAP_FOR_EACH (time, &from->tick_times)
        count_add(time_counts_slot(&into->tick_times, time->key), time->value);
    site_counts_make_room(&into->sites, &from->sites);
    MAP_FOR_EACH (entry, &from->sites) {
        struct site *site = site_counts_slot(&into->sites, entry->key);
        count_add(&site->samples, entry->value.samples);
        count_add(&site->observations, entry->value.observations);
        count_add(&site->time, entry->value.time);
        halves_add(&site->halves, entry->value.halves);
        count_add(&site->branches, entry->value.branches);
    }
}

static void absorb_stacks(struct series *into, struct series *from) {
    stack_counts_merge(&into->stacks, &from->stacks);
    for (size_t i = 0; i < from->unwinders.count; i++) {
        struct unwinder **unwinder = series_unwinder(into, i);
        if (!*unwinder)
            *unwinder = TAKE(from->unwinders.items[i]);
        else if (from->unwinders.items[i])
            unwinder_absorb(*unwinder, from->unwinders.items[i]);
    }
}

static void series_absorb(struct series *into, struct series *from) {
    absorb_account(into, from);
    absorb_stacks(into, from);
    step_counts_make_room(&into->steps, &from->steps);
    MAP_FOR_EACH (step, &from->steps)
        count_add(step_counts_slot(&into->steps, step->key), step->value);
    access_counts_make_room(&into->data.accesses, &from->data.accesses);
    MAP_FOR_EACH (access, &from->data.accesses)
        access_total_add(access_counts_slot(&into->data.accesses, access->key), access->value);
    traffic_counts_make_room(&into->data.traffic, &from->data.traffic);
    MAP_FOR_EACH (traffic, &from->data.traffic)
        access_total_add(traffic_counts_slot(&into->data.traffic, traffic->key), traffic->value);
    traces_absorb(&into->data.traces, &from->data.traces, 0);
    pair_counts_make_room(&into->data.pairs, &from->data.pairs);
    MAP_FOR_EACH (pair, &from->data.pairs)
        count_add(pair_counts_slot(&into->data.pairs, pair->key), pair->value);
}

void series_list_absorb(struct series_list *into, struct series_list *from) {
    if (!into->count) {
        struct series_list empty = *into;
        *into = *from;
        *from = empty;
    }
    for (size_t i = 0; i < from->count; i++)
        series_absorb(series_slot(into, i), &from->items[i]);
    series_list_deinit(from);
}

void series_list_deinit(struct series_list *list) {
    VECTOR_FOR_EACH (series, list) {
        module_drop_counts_deinit(&series->module_drops);
        site_counts_deinit(&series->sites);
        time_counts_deinit(&series->times);
        time_counts_deinit(&series->tick_times);
        step_counts_deinit(&series->steps);
        data_counts_deinit(&series->data);
        stack_counts_deinit(&series->stacks);
        VECTOR_FOR_EACH (unwinder, &series->unwinders)
            if (*unwinder)
                unwinder_close(*unwinder);
        vector_deinit(&series->unwinders);
    }
    vector_deinit(list);
}
