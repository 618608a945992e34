#include "softgpu/memory/allocation.h"

#include "softgpu/config.h"
#include "softgpu/memory/addresses.h"

#include <sys/mman.h>

#define PACKED_ALIGNMENT 256

uint64_t hrr_device_map(struct hrr_backing *backing, uint64_t asked_size,
                        enum hrr_mapping_kind kind, struct hrr_pool *pool, uint32_t users)
{
    uint64_t address = hrr_addresses_take(backing->size);
    struct hrr_mapping mapping = {
        .kind = kind,
        .address = address,
        .size = backing->size,
        .asked_address = address,
        .asked_size = asked_size,
        .backing = backing,
        .pool = pool,
        .readers = users,
        .writers = users,
    };

    if (!address)
        return 0;
    if (!hrr_space_add(&mapping)) {
        hrr_addresses_give_back(address, backing->size);
        return 0;
    }
    hrr_backing_retain(backing);
    return address;
}

bool hrr_device_unmap(uint64_t address, enum hrr_mapping_kind kind)
{
    struct hrr_mapping mapping;

    if (!hrr_space_remove(address, kind, &mapping))
        return false;
    hrr_backing_release(mapping.backing);
    hrr_addresses_give_back(address, mapping.size);
    return true;
}

/*
 * A page that GPUs cannot reach follows each. The CPU can reach it, which lets Linux merge
 * neighbours into one mapping and so keeps us below its limit on their number.
 */
uint64_t hrr_host_allocate(uint64_t size, enum hrr_mapping_kind kind, struct hrr_pool *pool)
{
    uint64_t rounded = hrr_round_up(size, HRR_PAGE);
    void *pages =
        mmap(NULL, rounded + HRR_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct hrr_mapping mapping = {
        .kind = kind,
        .address = (uintptr_t)pages,
        .size = rounded,
        .asked_address = (uintptr_t)pages,
        .asked_size = size,
        .host = (uintptr_t)pages,
        .pool = pool,
        .readers = HRR_ALL_AGENTS,
        .writers = HRR_ALL_AGENTS,
    };

    if (pages == MAP_FAILED)
        return 0;
    if (!hrr_space_add(&mapping)) {
        munmap(pages, rounded + HRR_PAGE);
        return 0;
    }
    return mapping.address;
}

bool hrr_host_free(uint64_t address, enum hrr_mapping_kind kind)
{
    struct hrr_mapping mapping;

    if (!hrr_space_remove(address, kind, &mapping))
        return false;
    munmap(hrr_host_pointer(address), mapping.size + HRR_PAGE);
    return true;
}

void *hrr_shared_allocate(size_t size)
{
    return hrr_host_pointer(hrr_host_allocate(size, HRR_MAPPING_INTERNAL, hrr_agent_cpu()->pools));
}

void hrr_shared_free(void *memory)
{
    hrr_host_free((uintptr_t)memory, HRR_MAPPING_INTERNAL);
}

static uint64_t allocate_on_gpu(struct hrr_pool *pool, uint64_t size)
{
    uint64_t unit = hrr_softgpu.pack && size < HRR_PAGE ? PACKED_ALIGNMENT : HRR_PAGE;
    struct hrr_backing *backing = hrr_backing_create(pool, hrr_round_up(size, unit));

    if (!backing)
        return 0;
    uint64_t address =
        hrr_device_map(backing, size, HRR_MAPPING_DEVICE, pool, hrr_agent_bit(pool->owner));
    hrr_backing_release(backing);
    return address;
}

enum hsa_status hsa_amd_memory_pool_allocate(struct hrr_pool *pool, size_t size,
                                             uint32_t flags HSA_UNUSED, uint64_t *address)
{
    if (!pool || size == 0)
        return HSA_BAD_ARGUMENT;
    if (pool->segment != HSA_SEGMENT_GLOBAL || size > pool->owner->memory_size)
        return HSA_BAD_ALLOCATION;
    if (hrr_agent_is_gpu(pool->owner))
        *address = allocate_on_gpu(pool, size);
    else
        *address = hrr_host_allocate(size, HRR_MAPPING_HOST, pool);
    return *address ? HSA_OK : HSA_OUT_OF_RESOURCES;
}

enum hsa_status hsa_amd_memory_pool_free(uint64_t address)
{
    if (!address || hrr_device_unmap(address, HRR_MAPPING_DEVICE) ||
        hrr_host_free(address, HRR_MAPPING_HOST))
        return HSA_OK;
    return HSA_BAD_ALLOCATION;
}

enum hsa_status hsa_amd_agents_allow_access(uint32_t count, struct hrr_agent *const *agents,
                                            const uint32_t *flags HSA_UNUSED, uint64_t address)
{
    /* The runtime also asks this for addresses with nothing behind them, and ROCm lets it. */
    hrr_space_permit(address, 1, hrr_agent_set(agents, count), HSA_MAY_READ | HSA_MAY_WRITE);
    return HSA_OK;
}
