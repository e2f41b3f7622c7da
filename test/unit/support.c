// RUN: %unit/support
#include "support/containers/buffer.h"
#include "support/containers/names.h"
#include "support/error.h"
#include "support/io/cursor.h"
#include "unit.h"

UNIT_TEST(leb128_survives_a_round_trip) {
    for (uint64_t seed = 0; seed < 10000; seed++) {
        uint64_t value = hash_u64(seed) >> seed % 64;
        SCOPED(buffer_deinit) struct buffer bytes = {0};
        buffer_put_uleb(&bytes, value);
        buffer_put_sleb(&bytes, (int64_t)value);
        buffer_put_sleb(&bytes, (int64_t)~value);
        struct cursor cursor = cursor_over(bytes.items, bytes.count);
        assert_int_equal(cursor_uleb(&cursor), value);
        assert_int_equal(cursor_sleb(&cursor), value);
        assert_int_equal(cursor_sleb(&cursor), ~value);
        assert_true(!cursor.overrun && !cursor_left(&cursor));
    }
}

UNIT_TEST(an_overrun_is_sticky_and_keeps_its_position) {
    struct cursor cursor = cursor_over("\x01\x02\x03", 3);
    cursor.big_endian = true;
    assert_int_equal(cursor_u16(&cursor), 0x0102);
    assert_int_equal(cursor_u32(&cursor), 0);
    assert_int_equal(cursor_u8(&cursor), 0);
    assert_true(cursor.overrun);
    assert_int_equal(cursor.pos, 2);
}

UNIT_TEST(a_map_keeps_every_key_as_it_grows) {
    SCOPED(u64_map_deinit) struct u64_map map = {0};
    for (uint64_t i = 0; i < 20000; i++)
        *u64_map_slot(&map, i % 5000) += 1;
    uint64_t visited = 0;
    MAP_FOR_EACH (entry, &map)
        visited += entry->value == 4;
    assert_int_equal(visited, 5000);
    assert_null(u64_map_find(&map, 5000));
}

UNIT_TEST(equal_strings_share_a_name) {
    SCOPED(names_deinit) struct names names = {0};
    struct name main_name = names_intern(&names, "main");
    assert_int_equal(names_intern_text(&names, (struct text){"mainly", 4}).id, main_name.id);
    assert_int_equal(names_intern(&names, "").id, 0);
    assert_string_equal(names_string(&names, main_name), "main");
}

UNIT_TEST(numbers_that_overflow_are_refused) {
    uint64_t value;
    assert_true(text_to_hex(text_from("0xFFFFffffFFFFffff"), &value) && value == UINT64_MAX);
    assert_false(text_to_decimal(text_from("18446744073709551616"), &value));
}

UNIT_TEST(the_innermost_hint_wins) {
    struct error *inner = error_hint(error_new("cause"), "near");
    SCOPED(error_freep) struct error *err = error_hint(error_wrap(inner, "file"), "far");
    assert_string_equal(err->message, "file: cause");
    assert_string_equal(err->hint, "near");
}

UNIT_MAIN(cmocka_unit_test(leb128_survives_a_round_trip),
          cmocka_unit_test(an_overrun_is_sticky_and_keeps_its_position),
          cmocka_unit_test(a_map_keeps_every_key_as_it_grows),
          cmocka_unit_test(equal_strings_share_a_name),
          cmocka_unit_test(numbers_that_overflow_are_refused),
          cmocka_unit_test(the_innermost_hint_wins))
