/* HSA's calls about memory and images, with the arguments that HIP passes on unchecked. */
#include "common/arithmetic.h"
#include "softgpu/abi/copy.h"
#include "softgpu/abi/image.h"
#include "softgpu/abi/memory.h"
#include "softgpu/agent.h"
#include "tests/unit.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE HRR_PAGE
#define assert_ok(call) assert_int_equal(call, HSA_OK)

static struct hrr_agent *gpu;
static struct hrr_agent *other_gpu;

static int start(void **state)
{
    (void)state;
    if (setenv("HRR_SOFTGPU_GPUS", "2", 1) != 0 || hsa_init() != HSA_OK)
        return -1;
    gpu = hrr_agent_at(1);
    other_gpu = hrr_agent_at(2);
    return 0;
}

static struct hsa_pointer_info info_on(uint64_t address)
{
    struct hsa_pointer_info info = {.struct_size = sizeof(info)};

    assert_ok(hsa_amd_pointer_info(address, &info, NULL, NULL, NULL));
    return info;
}

static void put_word(uint64_t address, uint32_t word)
{
    assert_ok(hsa_memory_copy(address, (uintptr_t)&word, sizeof(word)));
}

static uint32_t word_at(uint64_t address)
{
    uint32_t word = 0;

    assert_ok(hsa_memory_copy((uintptr_t)&word, address, sizeof(word)));
    return word;
}

UNIT_TEST(only_an_allocation_can_be_freed)
{
    uint64_t address;

    assert_int_equal(hsa_amd_memory_pool_allocate(gpu->pools, 0, 0, &address), HSA_BAD_ARGUMENT);
    assert_int_equal(hsa_amd_memory_pool_allocate(gpu->pools, SIZE_MAX, 0, &address),
                     HSA_BAD_ALLOCATION);
    assert_ok(hsa_amd_memory_pool_allocate(gpu->pools, 100, 0, &address));
    assert_int_equal(hsa_amd_memory_pool_free(address + 1), HSA_BAD_ALLOCATION);
    assert_ok(hsa_amd_memory_pool_free(address));
    assert_int_equal(hsa_amd_memory_pool_free(address), HSA_BAD_ALLOCATION);
    assert_int_equal(gpu->memory_used, 0);
}

UNIT_TEST(virtual_memory_is_mapped_and_freed_only_in_whole_pieces)
{
    struct hsa_grant reading = {HSA_MAY_READ, gpu};
    struct hrr_backing *backing;
    uint32_t permissions;
    uint64_t address;

    assert_int_equal(hsa_amd_vmem_address_reserve_align(&address, PAGE, 0, 3 * PAGE, 0),
                     HSA_BAD_ARGUMENT);
    assert_int_equal(hsa_amd_vmem_handle_create(gpu->pools, 100, 0, 0, &backing), HSA_BAD_ARGUMENT);
    assert_ok(hsa_amd_vmem_address_reserve(&address, 3 * PAGE, 0, 0));
    assert_ok(hsa_amd_vmem_handle_create(gpu->pools, 2 * PAGE, 0, 0, &backing));

    assert_int_equal(hsa_amd_vmem_map(address, 3 * PAGE, 0, backing, 0), HSA_BAD_ARGUMENT);
    assert_int_equal(hsa_amd_vmem_map(address + 2 * PAGE, 2 * PAGE, 0, backing, 0),
                     HSA_BAD_ARGUMENT);
    assert_ok(hsa_amd_vmem_map(address, 2 * PAGE, 0, backing, 0));
    assert_int_equal(hsa_amd_vmem_map(address + PAGE, PAGE, 0, backing, 0), HSA_BAD_ARGUMENT);
    assert_ok(hsa_amd_vmem_handle_release(backing));

    assert_int_equal(hsa_amd_vmem_set_access(address, 3 * PAGE, &reading, 1), HSA_BAD_ALLOCATION);
    assert_int_equal(hsa_amd_vmem_get_access(address + 2 * PAGE, &permissions, gpu),
                     HSA_BAD_ALLOCATION);
    assert_ok(hsa_amd_vmem_set_access(address, 2 * PAGE, &reading, 1));
    assert_ok(hsa_amd_vmem_get_access(address, &permissions, gpu));
    assert_int_equal(permissions, HSA_MAY_READ);
    assert_ok(hsa_amd_vmem_get_access(address, &permissions, other_gpu));
    assert_int_equal(permissions, 0);

    assert_int_equal(hsa_amd_vmem_address_free(address, 3 * PAGE), HSA_FAILED);
    assert_int_equal(hsa_amd_vmem_unmap(address, PAGE), HSA_BAD_ALLOCATION);
    assert_int_equal(gpu->memory_used, 2 * PAGE);
    assert_ok(hsa_amd_vmem_unmap(address, 2 * PAGE));
    assert_int_equal(gpu->memory_used, 0);
    assert_int_equal(hsa_amd_vmem_address_free(address + PAGE, 2 * PAGE), HSA_BAD_ALLOCATION);
    assert_int_equal(hsa_amd_vmem_address_free(address, PAGE), HSA_BAD_ARGUMENT);
    assert_ok(hsa_amd_vmem_address_free(address, 3 * PAGE));
}

UNIT_TEST(a_hint_that_is_taken_gives_other_addresses)
{
    uint64_t first;
    uint64_t second;

    assert_ok(hsa_amd_vmem_address_reserve(&first, PAGE, 0, 0));
    assert_ok(hsa_amd_vmem_address_reserve(&second, PAGE, first, 0));
    assert_int_not_equal(first, second);
    assert_ok(hsa_amd_vmem_address_free(first, PAGE));
    assert_ok(hsa_amd_vmem_address_free(second, PAGE));
}

static void advise(uint64_t address, uint64_t pages, struct hsa_advice advice)
{
    assert_ok(hsa_amd_svm_attributes_set(address, pages * PAGE, &advice, 1));
}

static struct hsa_advice ask(uint64_t address, uint64_t pages, enum hsa_advice_kind kind)
{
    struct hsa_advice query = {kind, .agent = gpu};

    assert_ok(hsa_amd_svm_attributes_get(address, pages * PAGE, &query, 1));
    return query;
}

UNIT_TEST(advice_holds_for_its_own_pages_until_they_are_freed)
{
    uint64_t start;

    assert_ok(hsa_amd_vmem_address_reserve(&start, 4 * PAGE, 0, HSA_RESERVE_FOR_HOST));
    advise(start, 3, (struct hsa_advice){HSA_ADVICE_PREFERRED_LOCATION, .agent = gpu});
    advise(start, 3, (struct hsa_advice){HSA_ADVICE_ACCESS, .agent = gpu});
    advise(start + PAGE, 1, (struct hsa_advice){HSA_ADVICE_COARSE, .value = 1});
    advise(start + PAGE, 1, (struct hsa_advice){HSA_ADVICE_ACCESS_IN_PLACE, .agent = gpu});

    assert_ptr_equal(ask(start, 3, HSA_ADVICE_PREFERRED_LOCATION).agent, gpu);
    assert_null(ask(start, 4, HSA_ADVICE_PREFERRED_LOCATION).agent);
    assert_int_equal(ask(start, 1, HSA_ADVICE_COARSE).value, 0);
    assert_int_equal(ask(start + PAGE, 1, HSA_ADVICE_COARSE).value, 1);
    assert_int_equal(ask(start, 2, HSA_ADVICE_COARSE).value, HSA_ADVICE_MIXED_GRAIN);
    assert_int_equal(ask(start, 1, HSA_ADVICE_ACCESS_QUERY).kind, HSA_ADVICE_ACCESS);
    assert_int_equal(ask(start + PAGE, 1, HSA_ADVICE_ACCESS_QUERY).kind,
                     HSA_ADVICE_ACCESS_IN_PLACE);
    assert_int_equal(ask(start, 2, HSA_ADVICE_ACCESS_QUERY).kind, HSA_ADVICE_NO_ACCESS);
    assert_int_equal(hsa_amd_svm_attributes_set(start, 0, NULL, 0), HSA_BAD_ARGUMENT);
    assert_int_equal(hsa_amd_svm_attributes_get(start, SIZE_MAX, NULL, 0), HSA_BAD_ARGUMENT);
    assert_int_equal(hsa_amd_svm_prefetch_async(0, PAGE, gpu, 0, NULL, NULL), HSA_BAD_ARGUMENT);

    assert_ok(hsa_amd_vmem_address_free(start, 4 * PAGE));
    assert_null(ask(start, 1, HSA_ADVICE_PREFERRED_LOCATION).agent);
}

static enum hsa_status pin(void *host, size_t size, uint64_t *address)
{
    return hsa_amd_memory_lock_to_pool(host, size, NULL, 0, hrr_agent_cpu()->pools, 0, address);
}

UNIT_TEST(pins_of_one_address_last_until_its_last_unlock)
{
    uint32_t *words =
        mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t small;
    uint64_t large;
    uint64_t again;

    assert_int_equal(mprotect((char *)words + 2 * PAGE, PAGE, PROT_NONE), 0);
    assert_int_equal(pin(words, 3 * PAGE, &large), HSA_FAILED);
    assert_int_equal(pin(words, 0, &large), HSA_BAD_ARGUMENT);
    assert_ok(pin(words, 4, &small));
    assert_ok(pin(words, 2 * PAGE, &large));
    assert_ok(pin(words, 8, &again));
    assert_int_equal(again, large);

    assert_ok(hsa_amd_memory_unlock(words));
    assert_ok(hsa_amd_memory_unlock(words));
    put_word(small, 7);
    assert_int_equal(words[0], 7);
    assert_int_equal(word_at(large), 7);
    assert_ok(hsa_amd_memory_unlock(words));
    assert_int_equal(info_on(small).type, HSA_POINTER_UNKNOWN);
    assert_int_equal(info_on(large).type, HSA_POINTER_UNKNOWN);
    munmap(words, 3 * PAGE);
}

UNIT_TEST(a_shared_handle_opens_only_while_its_memory_lives)
{
    struct hsa_ipc_handle handle = {0};
    uint64_t own;
    uint64_t imported;

    assert_int_equal(hsa_amd_ipc_memory_attach(&handle, PAGE, 0, NULL, &imported),
                     HSA_BAD_ARGUMENT);
    assert_ok(hsa_amd_memory_pool_allocate(gpu->pools, PAGE, 0, &own));
    put_word(own, 5);
    assert_int_equal(hsa_amd_ipc_memory_create(own + 4, 4, &handle), HSA_BAD_ARGUMENT);
    assert_ok(hsa_amd_ipc_memory_create(own, PAGE, &handle));
    assert_int_equal(hsa_amd_ipc_memory_attach(&handle, 2 * PAGE, 0, NULL, &imported),
                     HSA_BAD_ARGUMENT);
    assert_ok(hsa_amd_ipc_memory_attach(&handle, PAGE, 0, NULL, &imported));
    assert_int_equal(info_on(imported).type, HSA_POINTER_IMPORTED);

    assert_ok(hsa_amd_memory_pool_free(own));
    assert_int_equal(word_at(imported), 5);
    assert_ok(hsa_amd_ipc_memory_detach(imported));
    assert_int_equal(hsa_amd_ipc_memory_detach(imported), HSA_BAD_ARGUMENT);
    assert_int_equal(hsa_amd_ipc_memory_attach(&handle, PAGE, 0, NULL, &imported),
                     HSA_BAD_ARGUMENT);
}

UNIT_TEST(a_descriptor_that_is_not_memory_is_refused)
{
    struct hrr_backing *backing;
    int ends[2];

    assert_int_equal(hsa_amd_vmem_import_shareable_handle(-1, &backing), HSA_BAD_ARGUMENT);
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(hsa_amd_vmem_import_shareable_handle(ends[0], &backing), HSA_BAD_ARGUMENT);
    assert_int_equal(close(ends[0]), 0);
    close(ends[1]);
}

static enum hsa_status create_image(const struct hsa_image_shape *shape, size_t row_pitch,
                                    size_t slice_pitch)
{
    uint32_t *image = NULL;
    enum hsa_status status =
        hsa_ext_image_create_with_layout(gpu, shape, PAGE, 0, 0, row_pitch, slice_pitch, &image);

    if (status == HSA_OK)
        hsa_ext_image_destroy(gpu, image);
    return status;
}

UNIT_TEST(an_impossible_image_is_refused_with_its_cause)
{
    enum {
        ORDER_R = 1,
        ORDER_RGB = 6,
        TYPE_FLOAT = 15
    };
    struct hsa_image_shape shape = {HSA_GEOMETRY_3D, 8, 4, 2, 0, TYPE_FLOAT, ORDER_R};

    assert_ok(create_image(&shape, 32, 128));
    assert_int_equal(create_image(&shape, 28, 0), HSA_BAD_IMAGE_PITCH);
    assert_int_equal(create_image(&shape, 32, 256), HSA_BAD_IMAGE_PITCH);
    shape.width = 16385;
    assert_int_equal(create_image(&shape, 0, 0), HSA_BAD_IMAGE_SIZE);
    shape.width = 0;
    assert_int_equal(create_image(&shape, 0, 0), HSA_BAD_IMAGE_FORMAT);
    shape.width = 8;
    shape.channel_order = ORDER_RGB;
    assert_int_equal(create_image(&shape, 0, 0), HSA_BAD_IMAGE_FORMAT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_an_allocation_can_be_freed),
        cmocka_unit_test(virtual_memory_is_mapped_and_freed_only_in_whole_pieces),
        cmocka_unit_test(a_hint_that_is_taken_gives_other_addresses),
        cmocka_unit_test(advice_holds_for_its_own_pages_until_they_are_freed),
        cmocka_unit_test(pins_of_one_address_last_until_its_last_unlock),
        cmocka_unit_test(a_shared_handle_opens_only_while_its_memory_lives),
        cmocka_unit_test(a_descriptor_that_is_not_memory_is_refused),
        cmocka_unit_test(an_impossible_image_is_refused_with_its_cause),
    };

    return cmocka_run_group_tests(tests, start, NULL);
}
