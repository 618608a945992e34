/* Each container against a plain array that does the same job slowly. */
#include "common/arena.h"
#include "common/array.h"
#include "common/buffer.h"
#include "common/map.h"
#include "common/range_map.h"
#include "common/string_map.h"
#include "tests/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEYS = 512,
    STEPS = 40000
};

static uint32_t next_random(void)
{
    static uint64_t seed = 1;

    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(seed >> 33);
}

UNIT_TEST(map_follows_insertions_and_removals)
{
    uint64_t expected[KEYS] = {0};
    struct hrr_map map = {0};
    size_t count = 0;
    size_t visited = 0;

    for (uint64_t step = 1; step <= STEPS; step++) {
        uint64_t slot = next_random() % KEYS;
        const struct hrr_map_entry *found = hrr_map_find(&map, slot << 12);

        assert_int_equal(found ? found->number : 0, expected[slot]);
        count -= expected[slot] != 0;
        if (next_random() % 2) {
            assert_int_equal(hrr_map_remove(&map, slot << 12), expected[slot] != 0);
            expected[slot] = 0;
        } else {
            hrr_map_insert(&map, slot << 12)->number = expected[slot] = step;
            count++;
        }
        assert_int_equal(map.count, count);
    }
    for (const struct hrr_map_entry *entry = NULL; (entry = hrr_map_next(&map, entry)); visited++)
        assert_int_equal(entry->number, expected[entry->key >> 12]);
    assert_int_equal(visited, count);
    hrr_map_free(&map);
}

UNIT_TEST(range_map_finds_the_owner_of_each_address)
{
    enum {
        LONGEST = 8
    };
    uint64_t owner[KEYS + LONGEST] = {0};
    struct hrr_range_map map = {0};

    for (int step = 0; step < STEPS; step++) {
        uint64_t start = 1 + next_random() % (KEYS - 1);
        uint64_t size = 1 + next_random() % LONGEST;
        const struct hrr_range *found = hrr_range_map_find(&map, start);
        bool is_free = true;

        assert_int_equal(found ? found->start : 0, owner[start]);
        for (uint64_t address = start; address < start + size; address++)
            is_free &= owner[address] == 0;
        assert_int_equal(hrr_range_map_insert(&map, start, size, NULL, NULL) != NULL, is_free);
        for (uint64_t address = start; is_free && address < start + size; address++)
            owner[address] = start;
        if (found) {
            memset(&owner[found->start], 0, found->size * sizeof owner[0]);
            assert_true(hrr_range_map_remove(&map, found->start));
        }
    }
    hrr_range_map_free(&map);
}

UNIT_TEST(range_map_knows_neighbours_and_refuses_wrapping)
{
    struct hrr_range_map map = {0};
    struct hrr_error error;

    assert_non_null(hrr_range_map_insert(&map, 100, 10, NULL, NULL));
    assert_non_null(hrr_range_map_insert(&map, 200, 0, NULL, NULL));
    assert_int_equal(hrr_range_map_floor(&map, 199)->start, 100);
    assert_int_equal(hrr_range_map_ceiling(&map, 101)->start, 200);
    assert_int_equal(hrr_range_map_next(&map, hrr_range_map_next(&map, NULL))->start, 200);
    assert_null(hrr_range_map_floor(&map, 99));
    assert_null(hrr_range_map_find(&map, 200));
    assert_null(hrr_range_map_insert(&map, UINT64_MAX - 3, 8, NULL, &error));
    assert_int_equal(error.code, HRR_ERROR_INVALID);
    hrr_range_map_free(&map);
}

UNIT_TEST(string_map_keeps_the_order_of_insertion)
{
    struct hrr_string_map map = {0};
    uint64_t expected = 0;
    char key[16];

    for (unsigned i = 0; i < KEYS; i++) {
        snprintf(key, sizeof key, "%u", i);
        hrr_string_map_insert(&map, key)->number = i;
    }
    assert_null(hrr_string_map_find(&map, "absent"));
    for (const struct hrr_string_map_entry *entry = map.first; entry; entry = entry->next) {
        assert_int_equal(entry->number, expected);
        assert_ptr_equal(hrr_string_map_find(&map, entry->key), entry);
        expected++;
    }
    assert_int_equal(expected, KEYS);
    hrr_string_map_free(&map);
}

UNIT_TEST(arena_gives_zeroed_aligned_memory_again_after_a_reset)
{
    static const uint8_t zeros[70000];
    struct hrr_arena arena = {0};

    for (int round = 0; round < 3; round++) {
        for (size_t size = 1; size < sizeof zeros; size = size * 3 + 1) {
            void *memory = hrr_arena_alloc(&arena, size);

            assert_int_equal((uintptr_t)memory % _Alignof(max_align_t), 0);
            assert_memory_equal(memory, zeros, size);
            memset(memory, 0xff, size);
        }
        hrr_arena_reset(&arena);
    }
    assert_string_equal(hrr_arena_printf(&arena, "%s %d", "call", 12), "call 12");
    assert_null(hrr_arena_array(&arena, SIZE_MAX / 2, 4));
    assert_true(arena.failed);
    hrr_arena_free(&arena);
}

UNIT_TEST(buffer_stays_failed_until_cleared)
{
    struct hrr_buffer buffer = {0};

    assert_string_equal(hrr_buffer_text(&buffer), "");
    assert_true(hrr_buffer_printf(&buffer, "%300d", 7));
    assert_int_equal(buffer.size, 300);
    assert_false(hrr_buffer_reserve(&buffer, SIZE_MAX));
    assert_false(hrr_buffer_append_text(&buffer, "lost"));
    hrr_buffer_clear(&buffer);
    assert_true(hrr_buffer_append_text(&buffer, "kept"));
    assert_string_equal(hrr_buffer_text(&buffer), "kept");
    hrr_buffer_free(&buffer);
}

UNIT_TEST(array_keeps_its_items_when_it_cannot_grow)
{
    uint64_t *items = NULL;
    size_t capacity = 0;

    assert_true(HRR_ARRAY_RESERVE(items, capacity, 3));
    items[2] = 7;
    assert_true(HRR_ARRAY_RESERVE(items, capacity, 1000));
    assert_false(HRR_ARRAY_RESERVE(items, capacity, SIZE_MAX / 2));
    assert_int_equal(items[2], 7);
    assert_int_equal(items[999], 0);
    free(items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_follows_insertions_and_removals),
        cmocka_unit_test(range_map_finds_the_owner_of_each_address),
        cmocka_unit_test(range_map_knows_neighbours_and_refuses_wrapping),
        cmocka_unit_test(string_map_keeps_the_order_of_insertion),
        cmocka_unit_test(arena_gives_zeroed_aligned_memory_again_after_a_reset),
        cmocka_unit_test(buffer_stays_failed_until_cleared),
        cmocka_unit_test(array_keeps_its_items_when_it_cannot_grow),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
