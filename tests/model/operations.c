#include "model/allocations.h"
#include "tests/model/calls.h"

UNIT_TEST(names_each_null_stream_once)
{
    struct hrr_caller caller = {0};

    assert_int_equal(OPERATION(&caller, hipStreamSynchronize, HANDLE(HRR_STREAM_LEGACY)).stream, 0);
    assert_int_equal(OPERATION(&caller, hipStreamSynchronize_spt, HANDLE(HRR_STREAM_LEGACY)).stream,
                     0);
    assert_int_equal(OPERATION(&caller, hipStreamSynchronize_spt, NULL).stream,
                     HRR_STREAM_PER_THREAD);
}

static void assert_geometry(struct hrr_operation launch, uint64_t items_x)
{
    assert_int_equal(launch.kind, HRR_WORK_KERNEL);
    assert_int_equal(launch.stream, 0x5000);
    assert_int_equal(launch.geometry.work_items[0], items_x);
    assert_int_equal(launch.geometry.work_items[1], 3 * 6);
    assert_int_equal(launch.geometry.work_items[2], 4 * 7);
    assert_int_equal(launch.geometry.block[0], 5);
    assert_int_equal(launch.geometry.block[2], 7);
    assert_int_equal(launch.geometry.shared_bytes, 256);
}

UNIT_TEST(every_way_to_launch_gives_one_geometry)
{
    struct hrr_caller caller = {0};
    void *stream = HANDLE(0x5000);

    assert_geometry(
        OPERATION(&caller, hipLaunchKernel, NULL, {2, 3, 4}, {5, 6, 7}, NULL, 256, stream), 10);
    assert_geometry(
        OPERATION(&caller, hipModuleLaunchKernel, NULL, 2, 3, 4, 5, 6, 7, 256, stream, NULL, NULL),
        10);
    assert_geometry(OPERATION(&caller, hipHccModuleLaunchKernel, NULL, 9, 18, 28, 5, 6, 7, 256,
                              stream, NULL, NULL, NULL, NULL),
                    9);
    OPERATION(&caller, hipConfigureCall, {2, 3, 4}, {5, 6, 7}, 256, stream);
    assert_geometry(OPERATION(&caller, hipLaunchByPtr, NULL), 10);
}

UNIT_TEST(a_pitched_allocation_has_the_size_of_its_rows)
{
    struct hrr_caller caller = {0};
    void *address = HANDLE(0x70000);
    size_t pitch = 512;
    struct hrr_operation operation =
        OPERATION(&caller, hipMallocPitch, (void *)&address, &pitch, 300, 10);

    assert_int_equal(operation.address, 0x70000);
    assert_int_equal(operation.size, 5120);
}

UNIT_TEST(a_failed_end_of_capture_ends_it_only_if_the_runtime_says_so)
{
    struct hrr_caller caller = {0};
    struct hrr_model model = {0};
    void *stream = HANDLE(0x5000);
    struct hrr_operation fill = OPERATION(&caller, hipMemsetAsync, NULL, 0, 4, stream);
    struct hrr_operation end = OPERATION(&caller, hipStreamEndCapture, stream, NULL);

    end.failed = true;
    end.is_still_capturing = true;
    feed(&model, OPERATION(&caller, hipStreamBeginCapture, stream, 0));
    feed(&model, end);
    assert_true(feed(&model, fill).captured);
    assert_int_equal(model.graphs.captures, 1);
    end.is_still_capturing = false;
    feed(&model, end);
    assert_false(feed(&model, fill).captured);
    assert_int_equal(model.graphs.captures, 0);
    hrr_model_free(&model);
}

UNIT_TEST(an_allocation_is_found_by_its_alias_and_its_end)
{
    struct hrr_allocations table = {0};
    struct hrr_allocation first = {.start = 0x1000, .size = 0x100, .alias = 0x9000};
    struct hrr_allocation second = {.start = 0x8ff0, .size = 0x20};

    assert_true(hrr_allocations_insert(&table, &first));
    assert_ptr_equal(hrr_allocations_at(&table, 0x9010), &first);
    assert_int_equal(hrr_allocation_offset(&first, 0x9010), 0x10);
    assert_null(hrr_allocations_at(&table, 0x1100));
    assert_ptr_equal(hrr_allocations_pointed_to(&table, 0x1100), &first);
    assert_null(hrr_allocations_from(&table, 0x1001));
    assert_ptr_equal(hrr_allocations_overlap(&table, &second), &first);
    hrr_allocations_remove(&table, &first);
    assert_int_equal(table.ranges.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_each_null_stream_once),
        cmocka_unit_test(every_way_to_launch_gives_one_geometry),
        cmocka_unit_test(a_pitched_allocation_has_the_size_of_its_rows),
        cmocka_unit_test(a_failed_end_of_capture_ends_it_only_if_the_runtime_says_so),
        cmocka_unit_test(an_allocation_is_found_by_its_alias_and_its_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
