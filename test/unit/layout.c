// RUN: %unit/layout
#include "layout/plan.h"
#include "support/io/path.h"
#include "unit.h"

struct scene {
    struct profile profile;
    struct plan plan;
    uint64_t process;
};

static void scene_deinit(struct scene *scene) {
    profile_deinit(&scene->profile);
    plan_deinit(&scene->plan);
}

static struct name add_object(struct scene *scene, const char *key, uint64_t size) {
    struct name object = names_intern(&scene->profile.names, key);
    TABLE_ADD(&scene->profile.tables, objects, .object = object, .region = REGION_STATIC,
              .size = size);
    return object;
}

static void touch(struct scene *scene, const char *key, unsigned kind, uint32_t thread,
                  uint64_t count) {
    TABLE_ADD(&scene->profile.tables, accesses, .object = add_object(scene, key, 8), .kind = kind,
              .process = scene->process, .thread = thread, .count = count);
}

static void tie(struct scene *scene, const char *first, const char *second, uint64_t count) {
    TABLE_ADD(&scene->profile.tables, pairs, .first = add_object(scene, first, 8),
              .second = add_object(scene, second, 8), .count = count);
}

static struct verdict verdict_in(struct scene *scene, const char *unit, const char *symbol) {
    plan_deinit(&scene->plan);
    plan_build(&scene->plan, &scene->profile);
    return plan_for_symbol(&scene->plan, unit ? unit : "/a.c", text_from(symbol), unit);
}

static struct hot_object hot(struct scene *scene, const char *symbol) {
    struct verdict verdict = verdict_in(scene, NULL, symbol);
    assert_int_equal(verdict.heat, HEAT_HOT);
    return verdict.hot ? *verdict.hot : (struct hot_object){0};
}

UNIT_TEST(rank_is_by_accesses_per_byte) {
    SCOPED(scene_deinit) struct scene scene = {0};
    add_object(&scene, "large", 4000);
    touch(&scene, "large", ACCESS_READ, 1, 9000);
    touch(&scene, "small", ACCESS_READ, 1, 90);
    touch(&scene, "rare", ACCESS_WRITE, 1, 9);
    assert_int_equal(hot(&scene, "small").rank, 1);
    assert_int_equal(hot(&scene, "large").rank, 2);
    assert_int_equal(hot(&scene, "rare").rank, 3);
    assert_int_equal(hot(&scene, "rare").group, 0);
}

UNIT_TEST(partners_are_neighbours_unless_one_would_dilute_the_other) {
    SCOPED(scene_deinit) struct scene scene = {0};
    touch(&scene, "a", ACCESS_READ, 1, 900);
    touch(&scene, "between", ACCESS_READ, 1, 600);
    touch(&scene, "b", ACCESS_READ, 1, 500);
    touch(&scene, "faint", ACCESS_READ, 1, 10);
    tie(&scene, "a", "b", 400);
    tie(&scene, "a", "between", 1);
    tie(&scene, "a", "faint", 10);
    assert_int_equal(hot(&scene, "b").rank, 2);
    assert_int_equal(hot(&scene, "between").rank, 3);
    assert_false(hot(&scene, "between").follows_partner);
    assert_int_equal(hot(&scene, "faint").rank, 4);
}

UNIT_TEST(cold_needs_enough_accesses_and_enough_samples) {
    SCOPED(scene_deinit) struct scene scene = {0};
    add_object(&scene, "idle", 8);
    touch(&scene, "busy", ACCESS_READ, 1, 1000);
    TABLE_ADD(&scene.profile.tables, runs, .run = 1, .used = 2000, .branches = 128000,
              .event = names_intern(&scene.profile.names, "cpu-clock"));
    assert_int_equal(verdict_in(&scene, NULL, "idle").heat, HEAT_QUIET);
    TABLE_ADD(&scene.profile.tables, runs, .run = 2, .used = 200);
    assert_int_equal(verdict_in(&scene, NULL, "idle").heat, HEAT_COLD);
    assert_int_equal(verdict_in(&scene, NULL, "new").heat, HEAT_UNKNOWN);

    // Many objects seen once each mean that more were missed.
    for (char name[] = "a"; *name <= 'z'; ++*name)
        touch(&scene, name, ACCESS_READ, 1, 1);
    assert_int_equal(verdict_in(&scene, NULL, "idle").heat, HEAT_QUIET);
}

UNIT_TEST(only_objects_of_one_writer_share_a_group) {
    SCOPED(scene_deinit) struct scene scene = {0};
    touch(&scene, "mine", ACCESS_WRITE, 1, 100);
    touch(&scene, "yours", ACCESS_WRITE, 2, 50);
    touch(&scene, "mine_too", ACCESS_WRITE, 1, 10);
    touch(&scene, "published", ACCESS_WRITE, 1, 5);
    touch(&scene, "published", ACCESS_READ, 2, 4);
    touch(&scene, "setting", ACCESS_READ, 1, 20);
    touch(&scene, "setting", ACCESS_READ, 2, 20);
    tie(&scene, "mine", "setting", 40);
    assert_int_equal(hot(&scene, "mine").group, 1);
    assert_int_equal(hot(&scene, "mine_too").group, 1);
    assert_int_equal(hot(&scene, "yours").group, 3);
    assert_int_equal(hot(&scene, "setting").group, 0);
    assert_int_equal(hot(&scene, "published").group, 5);
    assert_int_equal(hot(&scene, "published").sharing, SHARING_CONTENDED);
}

static enum sharing sharing_of_parts(uint64_t first, uint64_t second, unsigned second_kind,
                                     uint64_t count) {
    SCOPED(scene_deinit) struct scene scene = {0};
    struct name pair = add_object(&scene, "pair", 128);
    TABLE_ADD(&scene.profile.tables, accesses, .object = pair, .offset = first, .size = 8,
              .kind = ACCESS_WRITE, .thread = 1, .count = count);
    TABLE_ADD(&scene.profile.tables, accesses, .object = pair, .offset = second, .size = 8,
              .kind = second_kind, .thread = 2, .count = count);
    return hot(&scene, "pair").sharing;
}

UNIT_TEST(the_plan_finds_false_sharing_where_the_report_does) {
    assert_int_equal(sharing_of_parts(0, 8, ACCESS_WRITE, 100), SHARING_WITHIN);
    assert_int_equal(sharing_of_parts(0, 8, ACCESS_READ, 100), SHARING_WITHIN);
    assert_int_equal(sharing_of_parts(56, 64, ACCESS_WRITE, 100), SHARING_CONTENDED);
    assert_int_equal(sharing_of_parts(0, 4, ACCESS_WRITE, 100), SHARING_CONTENDED);
    assert_int_equal(sharing_of_parts(0, 8, ACCESS_WRITE, 5), SHARING_CONTENDED);
}

UNIT_TEST(threads_of_different_runs_share_nothing) {
    SCOPED(scene_deinit) struct scene scene = {0};
    for (scene.process = 1; scene.process <= 2; scene.process++)
        touch(&scene, "counter", ACCESS_WRITE, scene.process, 10);
    assert_int_equal(hot(&scene, "counter").group, 0);
}

UNIT_TEST(loads_alone_do_not_prove_that_nothing_is_written) {
    SCOPED(scene_deinit) struct scene scene = {0};
    touch(&scene, "shared", ACCESS_READ, 1, 10);
    touch(&scene, "shared", ACCESS_READ, 2, 10);
    assert_int_not_equal(hot(&scene, "shared").group, 0);
    TABLE_ADD(&scene.profile.tables, runs,
              .event = names_intern(&scene.profile.names, "cpu-clock"));
    assert_int_equal(hot(&scene, "shared").group, 0);
}

UNIT_TEST(a_static_is_found_by_the_end_of_its_path_and_the_stem_of_its_name) {
    SCOPED(scene_deinit) struct scene scene = {0};
    touch(&scene, "net/util.c:count", ACCESS_READ, 1, 10);
    touch(&scene, "count", ACCESS_READ, 1, 10);
    assert_int_equal(verdict_in(&scene, "/moved/net/util.c", "count.3.llvm.77").heat, HEAT_HOT);
    assert_int_equal(verdict_in(&scene, "/moved/disk/util.c", "count").heat, HEAT_UNKNOWN);
    assert_int_equal(verdict_in(&scene, "/moved/subnet/util.c", "count").heat, HEAT_UNKNOWN);

    SCOPED(freep) char *path = path_resolve("/moved/build", ".././net//util.c");
    assert_string_equal(path, "/moved/net/util.c");
}

UNIT_MAIN(cmocka_unit_test(rank_is_by_accesses_per_byte),
          cmocka_unit_test(partners_are_neighbours_unless_one_would_dilute_the_other),
          cmocka_unit_test(cold_needs_enough_accesses_and_enough_samples),
          cmocka_unit_test(only_objects_of_one_writer_share_a_group),
          cmocka_unit_test(the_plan_finds_false_sharing_where_the_report_does),
          cmocka_unit_test(threads_of_different_runs_share_nothing),
          cmocka_unit_test(loads_alone_do_not_prove_that_nothing_is_written),
          cmocka_unit_test(a_static_is_found_by_the_end_of_its_path_and_the_stem_of_its_name))
