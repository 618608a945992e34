#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "model/api/copy.h"
#include "model/api/lookup.h"
#include "tests/unit.h"

static const struct hrr_box pitched = {
    .start = 1000, .width = 3, .rows = 2, .slices = 2, .pitch = 5, .slice_pitch = 16};

UNIT_TEST(rows_are_found_as_by_a_search)
{
    const uint64_t starts[] = {1000, 1005, 1016, 1021};
    assert_int_equal(hrr_box_size(&pitched), 12);
    assert_int_equal(hrr_box_extent(&pitched), 24);
    for (uint64_t offset = 0; offset < 12; offset++) {
        uint64_t address = starts[offset / 3] + offset % 3;
        assert_int_equal(hrr_box_address(&pitched, offset), address);
        assert_int_equal(hrr_box_offset(&pitched, address), offset);
    }
    for (uint64_t address = 990; address < 1030; address++) {
        size_t next = 0;
        while (next < 4 && starts[next] + 3 <= address)
            next++;
        uint64_t row = 0;
        assert_int_equal(hrr_box_next_row(&pitched, address, &row), next < 4);
        assert_int_equal(row, next < 4 ? starts[next] : 0);
    }
}

UNIT_TEST(malformed_boxes_are_refused)
{
    struct hrr_box boxes[] = {pitched, pitched, pitched, pitched, pitched};
    boxes[0].rows = 0;
    boxes[1].pitch = 2;
    boxes[2].slice_pitch = 7;
    boxes[3].slices = UINT64_MAX / 8;
    boxes[4].start = UINT64_MAX - 23;
    for (size_t i = 0; i < 5; i++)
        assert_false(hrr_box_normalize(&boxes[i]));
}

static void keep(const struct hrr_copy *copy, void *context)
{
    *(struct hrr_copy *)context = *copy;
}

static struct hrr_copy copy_in(const struct hrr_release *release, unsigned api, void *arguments)
{
    struct hrr_copy copy = {0};
    hrr_copies_visit(release->signatures[api].arguments, arguments,
                     &(struct hrr_copy_reader){.visit = keep, .context = &copy});
    return copy;
}

UNIT_TEST(roles_give_the_geometry_in_every_release)
{
    char host[1];
    for (size_t i = 0; i < HRR_RELEASE_COUNT; i++) {
        struct hrr_args_hipMemcpy2D rows = {
            .dst = host, .dpitch = 16, .src = host, .spitch = 10, .width = 10, .height = 3};
        struct hrr_copy copy = copy_in(&hrr_releases[i], HRR_API_hipMemcpy2D, &rows);
        assert_ptr_equal(copy.to.pointer, &rows.dst);
        assert_int_equal(hrr_box_extent(&copy.to.box), 42);
        assert_true(hrr_box_is_linear(&copy.from.box));
        assert_int_equal(copy.from.box.width, 30);

        struct hrr_args_hipMemsetD16 fill = {.dest = host, .count = 7};
        copy = copy_in(&hrr_releases[i], HRR_API_hipMemsetD16, &fill);
        assert_int_equal(copy.to.box.width, 14);
        assert_int_equal(copy.from.kind, HRR_SIDE_NONE);

        struct hrr_args_hipMemcpyToSymbol symbol = {
            .symbol = host, .src = host, .sizeBytes = 4, .offset = 12};
        copy = copy_in(&hrr_releases[i], HRR_API_hipMemcpyToSymbol, &symbol);
        assert_int_equal(copy.to.kind, HRR_SIDE_VARIABLE);
        assert_int_equal(copy.to.box.start, 12);
        assert_int_equal(copy.from.box.start, (uintptr_t)host);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_found_as_by_a_search),
        cmocka_unit_test(malformed_boxes_are_refused),
        cmocka_unit_test(roles_give_the_geometry_in_every_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
