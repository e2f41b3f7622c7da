// Laws that hold for any profile, tried on seeded random ones of every kind.
// RUN: %unit/profile-laws
#include "profile/io.h"
#include "profile/merge.h"
#include "unit/unit.h"

#include <inttypes.h>

enum { SEEDS = 200 };

// Small ranges, so that different profiles have much in common.
static uint64_t pick(uint64_t *state, uint64_t limit) {
    return hash_u64(++*state) % limit;
}

static uint64_t pick_count(uint64_t *state) {
    return pick(state, 20) ? pick(state, 1000) : UINT64_MAX - pick(state, 1000);
}

static struct name pick_name(uint64_t *state, struct profile *profile) {
    char name[] = {'f', (char)('a' + pick(state, 6)), 0};
    return names_intern(&profile->names, name);
}

static struct location pick_location(uint64_t *state) {
    uint32_t line = pick(state, 4);
    return (struct location){line, pick(state, 2)};
}

static void fill_samples(uint64_t *state, struct profile *profile, struct samples *samples,
                         int depth) {
    count_add(&samples->total, pick_count(state));
    samples->checksum = profile->traits.probes ? 1 + pick(state, 2) : 0;
    for (uint64_t left = pick(state, 4); left; left--) {
        struct body_line *line = samples_line(samples, pick_location(state));
        count_add(&line->count, pick_count(state));
        struct name name = pick_name(state, profile);
        if (!pick(state, 2))
            name_counts_add(&line->targets, name, pick_count(state));
        if (!pick(state, 4))
            name_counts_add(samples_vtables(samples, line->at), name, pick_count(state));
    }
    for (uint64_t left = profile->traits.full_contexts ? 0 : pick(state, 3 - depth); left; left--) {
        struct location at = pick_location(state);
        fill_samples(state, profile,
                     samples_inlinee(profile, samples, at, pick_name(state, profile)), depth + 1);
    }
}

static void fill_table(uint64_t *state, struct profile *profile, size_t id) {
    const struct schema *schema = table_schemas[id];
    SCOPED(freep) void *row = xcalloc(1, schema->row_size);
    for (uint64_t left = pick(state, 6); left; left--) {
        for (const struct column *c = schema->columns; c != schema->columns + schema->column_count;
             c++)
            column_set(c, row,
                       c->type == COLUMN_NAME  ? pick_name(state, profile).id
                       : c->role == COLUMN_KEY ? pick(state, 2)
                                               : pick_count(state));
        table_add(&profile->tables.by_id[id], schema, row);
    }
}

// All the profiles of one seed are of one kind.
static struct profile random_profile(uint64_t seed, uint64_t number) {
    struct profile profile = {.traits = {.probes = seed & 1, .full_contexts = seed & 2}};
    uint64_t state = hash_combine(seed, number);
    for (uint64_t left = 1 + pick(&state, 5); left; left--) {
        struct context_frame frames[2] = {0};
        size_t depth = profile.traits.full_contexts ? 1 + pick(&state, 2) : 1;
        for (size_t i = 0; i < depth; i++)
            frames[i].function = pick_name(&state, &profile);
        if (depth > 1)
            frames[0].call = pick_location(&state);
        struct samples *root = profile_context(&profile, (struct context){frames, depth});
        count_add(&root->head, pick_count(&state));
        fill_samples(&state, &profile, root, 0);
    }
    for (size_t id = 0; id < TABLE_ID_COUNT; id++)
        fill_table(&state, &profile, id);
    return profile;
}

static struct buffer encoded(const struct profile *profile, struct write_options options) {
    struct buffer bytes = {0};
    assert_null(profile_encode(profile, &options, &bytes));
    return bytes;
}

// Text is compared too, so that the binary writer is not the only witness.
static void assert_same(const struct profile *a, const struct profile *b, bool with_tables,
                        uint64_t seed) {
    for (enum profile_format format = PROFILE_EXTBINARY; format <= PROFILE_TEXT; format++) {
        struct write_options options = {.format = format, .omit_tables = !with_tables};
        SCOPED(buffer_deinit) struct buffer first = encoded(a, options),
                                            second = encoded(b, options);
        if (!text_equal(buffer_text(&first), buffer_text(&second)))
            fail_msg("seed %" PRIu64 ", format %d", seed, format);
    }
}

static void add(struct profile *sum, const struct profile *part, uint64_t weight) {
    assert_null(profile_merge(sum, part, weight, NULL));
}

static void add_random(struct profile *sum, uint64_t seed, const char *numbers) {
    for (; *numbers; numbers++) {
        SCOPED(profile_deinit) struct profile part = random_profile(seed, *numbers);
        add(sum, &part, 1);
    }
}

UNIT_TEST(reading_gives_back_what_was_written) {
    const struct write_options ways[] = {
        {0}, {.compress = true}, {.llvm_vtables = true}, {.format = PROFILE_TEXT}};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        SCOPED(profile_deinit) struct profile profile = random_profile(seed, 0);
        for (const struct write_options *way = ways; way != ways + ARRAY_COUNT(ways); way++) {
            SCOPED(buffer_deinit) struct buffer bytes = encoded(&profile, *way);
            SCOPED(profile_deinit) struct profile read = {0};
            assert_null(profile_decode(&read, buffer_text(&bytes)));
            assert_same(&profile, &read, way->format != PROFILE_TEXT, seed);
            for (size_t id = 0; id < TABLE_ID_COUNT && way->format != PROFILE_TEXT; id++)
                assert_int_equal(read.tables.by_id[id].count, profile.tables.by_id[id].count);
        }
    }
}

UNIT_TEST(the_empty_profile_changes_nothing) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        SCOPED(profile_deinit) struct profile profile = random_profile(seed, 0), sum = {0};
        add(&sum, &profile, 1);
        add(&sum, &(struct profile){0}, 1);
        assert_same(&profile, &sum, true, seed);
    }
}

UNIT_TEST(order_and_grouping_change_nothing) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        SCOPED(profile_deinit) struct profile in_turn = {0}, left = {0}, right = {0};
        add_random(&in_turn, seed, "abcd");
        add_random(&left, seed, "db");
        add_random(&right, seed, "ca");
        add(&left, &right, 1);
        assert_same(&in_turn, &left, true, seed);
    }
}

UNIT_TEST(a_weight_is_repetition) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        SCOPED(profile_deinit) struct profile repeated = {0}, pair = {0}, weighted = {0};
        add_random(&repeated, seed, "ababab");
        add_random(&pair, seed, "ab");
        add(&weighted, &pair, 3);
        assert_same(&repeated, &weighted, true, seed);
    }
}

UNIT_MAIN(cmocka_unit_test(reading_gives_back_what_was_written),
          cmocka_unit_test(the_empty_profile_changes_nothing),
          cmocka_unit_test(order_and_grouping_change_nothing),
          cmocka_unit_test(a_weight_is_repetition))
