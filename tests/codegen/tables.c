/* The questions of api/, asked of the generated tables. */
#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "generated/hrr_invoke.h"
#include "model/api/leaves.h"
#include "model/api/lookup.h"
#include "model/api/slot.h"
#include "model/api/type.h"
#include "tests/unit.h"

#include <string.h>

static const struct hrr_type *arguments_of(const char *release, unsigned function)
{
    return hrr_release_find(release)->signatures[function].arguments;
}

UNIT_TEST(finds_every_function)
{
    for (int i = 0; i < HRR_API_COUNT; i++) {
        assert_int_equal(hrr_function_find(hrr_functions[i].name), i);
        if (hrr_functions[i].mangled)
            assert_int_equal(hrr_function_find(hrr_functions[i].mangled), i);
    }
    assert_int_equal(hrr_function_find("hipMallo"), -1);
    assert_int_equal(hrr_function_find("_Z3foo"), -1);
}

UNIT_TEST(chooses_layouts_by_version)
{
    assert_string_equal(hrr_release_for(40500000)->name, "5.2.3");
    assert_string_equal(hrr_release_for(50221153)->name, "5.2.3");
    assert_string_equal(hrr_release_for(50300000)->name, "5.4.4");
    assert_string_equal(hrr_release_for(50500000)->name, "5.7.1");
    assert_string_equal(hrr_release_for(60032830)->name, "6.4.3");
    assert_string_equal(hrr_release_for(60500000)->name, "6.4.3");
    assert_string_equal(hrr_release_for(70000000)->name, "7.2.4");
    assert_string_equal(hrr_release_for(70253211)->name, "7.2.4");
    assert_string_equal(hrr_release_for(71260430)->name, "7.15.0");
    assert_false(hrr_release_is_newer(71560980));
    assert_true(hrr_release_is_newer(990000000));
}

static int64_t node_type(int runtime_version, const char *name)
{
    const struct hrr_type *type = hrr_release_for(runtime_version)
                                      ->signatures[HRR_API_hipGraphNodeGetType]
                                      .arguments->fields[1]
                                      .type->element;

    for (uint32_t i = 0; i < type->length; i++) {
        if (strcmp(type->enumerators[i].name, name) == 0)
            return type->enumerators[i].value;
    }
    return -1;
}

UNIT_TEST(numbers_node_types_as_each_release_did)
{
    assert_int_equal(node_type(50322062, "hipGraphNodeTypeMemcpyFromSymbol"), 10);
    assert_int_equal(node_type(50422804, "hipGraphNodeTypeMemcpyToSymbol"), 11);
    assert_int_equal(node_type(50530202, "hipGraphNodeTypeMemAlloc"), 10);
}

UNIT_TEST(binds_functions_to_architectures)
{
    assert_true(hrr_function_is_bound(HRR_API_hipBindTexture, "unreachable", "gfx942:xnack-"));
    assert_true(hrr_function_is_bound(HRR_API_hipMemcpy2DToArray_spt, "unreachable", "gfx950"));
    assert_false(hrr_function_is_bound(HRR_API_hipBindTexture, "unreachable", "gfx94"));
    assert_false(hrr_function_is_bound(HRR_API_hipBindTexture, "unreplayable", "gfx942"));
    assert_false(hrr_function_is_bound(HRR_API_hipMalloc, "unreachable", "gfx942"));
}

UNIT_TEST(counts_through_a_pointer)
{
    size_t room = 7;
    struct hrr_args_hipGraphGetNodes arguments = {.numNodes = &room};
    struct hrr_slot nodes =
        hrr_slot_by_name(arguments_of("5.2.3", HRR_API_hipGraphGetNodes), &arguments, "nodes");
    uint64_t count;

    assert_true(hrr_slot_count(&nodes, NULL, &count));
    assert_int_equal(count, 7);
    arguments.numNodes = NULL;
    assert_true(hrr_slot_count(&nodes, NULL, &count));
    assert_int_equal(count, 0);
}

UNIT_TEST(negative_count_is_none)
{
    struct hrr_args_hipSetValidDevices arguments = {.len = -1};
    struct hrr_slot devices = hrr_slot_by_name(arguments_of("7.2.4", HRR_API_hipSetValidDevices),
                                               &arguments, "device_arr");
    uint64_t count = 1;

    assert_true(hrr_slot_count(&devices, NULL, &count));
    assert_int_equal(count, 0);
}

/* hipMemoryTypeHost is 0 before HIP 6, and 1 from then on. */
UNIT_TEST(tags_follow_the_release)
{
    const struct hrr_type *old =
        arguments_of("5.7.1", HRR_API_hipDrvMemcpy3D)->fields->type->element;
    const struct hrr_type *new =
        arguments_of("6.4.3", HRR_API_hipDrvMemcpy3D)->fields->type->element;
    uint64_t zeroed[32] = {0};
    struct hrr_slot old_host = hrr_slot_by_name(old, zeroed, "srcHost");
    struct hrr_slot new_host = hrr_slot_by_name(new, zeroed, "srcHost");

    assert_int_equal(old->size, 128);
    assert_int_equal(new->size, 184);
    assert_true(hrr_slot_is_present(&old_host));
    assert_false(hrr_slot_is_present(&new_host));
}

UNIT_TEST(stores_only_what_fits)
{
    const struct hrr_type narrow = {.shape = HRR_SHAPE_SIGNED, .size = 2};
    int16_t memory = 5;

    assert_false(hrr_integer_store(&narrow, &memory, 40000));
    assert_int_equal(memory, 5);
    assert_true(hrr_integer_store(&narrow, &memory, (uint64_t)-3));
    assert_int_equal(hrr_integer_load(&narrow, &memory), (uint64_t)-3);
}

static struct hrr_hip_hipChannelFormatDesc describe_channels(int x, int y, int z, int w, int f)
{
    return (struct hrr_hip_hipChannelFormatDesc){x, y, z, w, f};
}

UNIT_TEST(invokes_and_returns_a_struct)
{
    const struct hrr_args_hipCreateChannelDesc arguments = {1, 2, 3, 4, 5};
    const int expected[] = {1, 2, 3, 4, 5};
    union hrr_result result;

    hrr_invokers[HRR_API_hipCreateChannelDesc]((void (*)(void))describe_channels, &arguments,
                                               &result);
    assert_memory_equal(&result, expected, sizeof(expected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_every_function),
        cmocka_unit_test(chooses_layouts_by_version),
        cmocka_unit_test(numbers_node_types_as_each_release_did),
        cmocka_unit_test(binds_functions_to_architectures),
        cmocka_unit_test(counts_through_a_pointer),
        cmocka_unit_test(negative_count_is_none),
        cmocka_unit_test(tags_follow_the_release),
        cmocka_unit_test(stores_only_what_fits),
        cmocka_unit_test(invokes_and_returns_a_struct),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
