/* The virtual memory API: addresses and bytes are obtained apart, then joined. */
#include "common/range_map.h"
#include "softgpu/config.h"
#include "softgpu/memory/addresses.h"
#include "softgpu/memory/allocation.h"
#include "softgpu/memory/managed.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_range_map reservations;

static bool is_whole_pages(uint64_t size)
{
    return size != 0 && size % HRR_PAGE == 0 && size <= HRR_LARGEST_SIZE;
}

static uint64_t reserve(uint64_t size, uint64_t alignment, uint64_t hint)
{
    uint64_t address = hrr_addresses_reserve(size, alignment, hrr_softgpu.refuse_hints ? 0 : hint);

    if (!address)
        return 0;
    pthread_mutex_lock(&lock);
    bool is_noted = hrr_range_map_insert(&reservations, address, size, NULL, NULL) != NULL;
    pthread_mutex_unlock(&lock);
    if (!is_noted)
        hrr_addresses_release(address, size);
    return is_noted ? address : 0;
}

enum hsa_status hsa_amd_vmem_address_reserve_align(uint64_t *address, size_t size, uint64_t hint,
                                                   uint64_t alignment, uint64_t flags)
{
    if (size == 0 || size > HRR_LARGEST_SIZE || alignment > HRR_LARGEST_SIZE ||
        (alignment & (alignment - 1)) != 0)
        return HSA_BAD_ARGUMENT;
    if (flags & HSA_RESERVE_FOR_HOST)
        *address = hrr_host_allocate(size, HRR_MAPPING_MANAGED, hrr_agent_cpu()->pools);
    else
        *address = reserve(hrr_round_up(size, HRR_PAGE), hrr_greater(alignment, HRR_PAGE), hint);
    return *address ? HSA_OK : HSA_OUT_OF_RESOURCES;
}

enum hsa_status hsa_amd_vmem_address_reserve(uint64_t *address, size_t size, uint64_t hint,
                                             uint64_t flags)
{
    return hsa_amd_vmem_address_reserve_align(address, size, hint, HRR_PAGE, flags);
}

static enum hsa_status release(uint64_t address, uint64_t size)
{
    struct hrr_range *reservation = hrr_range_map_find(&reservations, address);
    struct hrr_mapping mapping;

    if (!reservation || reservation->start != address)
        return HSA_BAD_ALLOCATION;
    if (reservation->size != size)
        return HSA_BAD_ARGUMENT;
    if (hrr_space_find_within(address, size, &mapping) && mapping.kind == HRR_MAPPING_VIRTUAL)
        return HSA_FAILED;
    hrr_range_map_remove(&reservations, address);
    hrr_addresses_release(address, size);
    return HSA_OK;
}

enum hsa_status hsa_amd_vmem_address_free(uint64_t address, size_t size)
{
    pthread_mutex_lock(&lock);
    enum hsa_status status = release(address, hrr_round_up(size, HRR_PAGE));
    pthread_mutex_unlock(&lock);
    if (status != HSA_BAD_ALLOCATION || !hrr_host_free(address, HRR_MAPPING_MANAGED))
        return status;
    hrr_managed_forget(address, size);
    return HSA_OK;
}

enum hsa_status hsa_amd_vmem_handle_create(struct hrr_pool *pool, size_t size,
                                           uint32_t type HSA_UNUSED, uint64_t flags HSA_UNUSED,
                                           struct hrr_backing **backing)
{
    if (!pool || !is_whole_pages(size))
        return HSA_BAD_ARGUMENT;
    *backing = hrr_backing_create(pool, size);
    return *backing ? HSA_OK : HSA_OUT_OF_RESOURCES;
}

enum hsa_status hsa_amd_vmem_handle_release(struct hrr_backing *backing)
{
    hrr_backing_release(backing);
    return backing ? HSA_OK : HSA_BAD_ALLOCATION;
}

static bool find_virtual(uint64_t address, struct hrr_mapping *mapping)
{
    return hrr_space_find(address, mapping) && mapping->kind == HRR_MAPPING_VIRTUAL;
}

enum hsa_status hsa_amd_vmem_retain_alloc_handle(struct hrr_backing **backing, uint64_t address)
{
    struct hrr_mapping mapping;

    hrr_space_enter();
    *backing = find_virtual(address, &mapping) ? hrr_backing_retain(mapping.backing) : NULL;
    hrr_space_leave();
    return *backing ? HSA_OK : HSA_BAD_ALLOCATION;
}

static bool is_reserved(uint64_t address, uint64_t size)
{
    struct hrr_range *reservation = hrr_range_map_find(&reservations, address);

    return reservation && size <= reservation->size - (address - reservation->start);
}

enum hsa_status hsa_amd_vmem_map(uint64_t address, size_t size, size_t offset,
                                 struct hrr_backing *backing, uint64_t flags HSA_UNUSED)
{
    if (!backing || !is_whole_pages(size) || address % HRR_PAGE != 0 || offset > backing->size ||
        size > backing->size - offset)
        return HSA_BAD_ARGUMENT;

    /* No agent may use it until it is given access. */
    struct hrr_mapping mapping = {
        .kind = HRR_MAPPING_VIRTUAL,
        .address = address,
        .size = size,
        .asked_address = address,
        .asked_size = size,
        .backing = backing,
        .offset = offset,
        .pool = backing->pool ? backing->pool : hrr_agent_at(1)->pools,
    };

    pthread_mutex_lock(&lock);
    bool is_mapped = is_reserved(address, size) && hrr_space_add(&mapping);
    if (is_mapped)
        hrr_backing_retain(backing);
    pthread_mutex_unlock(&lock);
    return is_mapped ? HSA_OK : HSA_BAD_ARGUMENT;
}

/* Whether the range is made of whole mappings, with no gap. */
static bool is_tiled(uint64_t address, uint64_t size)
{
    struct hrr_mapping mapping;
    uint64_t covered = 0;

    while (covered < size && find_virtual(address + covered, &mapping) &&
           mapping.address == address + covered)
        covered += mapping.size;
    return size != 0 && covered == size;
}

enum hsa_status hsa_amd_vmem_unmap(uint64_t address, size_t size)
{
    struct hrr_mapping mapping;

    if (!is_tiled(address, size))
        return HSA_BAD_ALLOCATION;
    for (uint64_t done = 0; done < size; done += mapping.size) {
        if (!hrr_space_remove(address + done, HRR_MAPPING_VIRTUAL, &mapping))
            return HSA_BAD_ALLOCATION;
        hrr_backing_release(mapping.backing);
    }
    return HSA_OK;
}

enum hsa_status hsa_amd_vmem_set_access(uint64_t address, size_t size,
                                        const struct hsa_grant *grants, size_t count)
{
    if (!is_tiled(address, size))
        return HSA_BAD_ALLOCATION;
    for (size_t i = 0; i < count; i++)
        hrr_space_permit(address, size, hrr_agent_bit(grants[i].agent), grants[i].permissions);
    return HSA_OK;
}

enum hsa_status hsa_amd_vmem_get_access(uint64_t address, uint32_t *permissions,
                                        struct hrr_agent *agent)
{
    struct hrr_mapping mapping;

    if (!find_virtual(address, &mapping))
        return HSA_BAD_ALLOCATION;
    *permissions = 0;
    if (mapping.readers & hrr_agent_bit(agent))
        *permissions |= HSA_MAY_READ;
    if (mapping.writers & hrr_agent_bit(agent))
        *permissions |= HSA_MAY_WRITE;
    return HSA_OK;
}
