#include "softgpu/memory/pinned.h"

#include "common/map.h"
#include "common/probe.h"
#include "softgpu/memory/addresses.h"

#include <pthread.h>
#include <stdlib.h>

/*
 * An unlock names only the host address, and several locks may have that one. So all of their
 * mappings stay until the last unlock.
 */
struct pin {
    struct hrr_mapping mapping;
    unsigned lock_count;
    struct pin *smaller;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_map pins_by_host;

/* The device address differs from the host's, or HIP 5 would abort in hipHostUnregister. */
static bool map_pages(uint64_t host, uint64_t size, struct hrr_pool *pool,
                      struct hrr_mapping *mapping)
{
    uint64_t skew = host % HRR_PAGE;
    uint64_t rounded = hrr_round_up(skew + size, HRR_PAGE);
    uint64_t address = hrr_addresses_take(rounded);

    if (!address)
        return false;
    *mapping = (struct hrr_mapping){
        .kind = HRR_MAPPING_PINNED,
        .address = address,
        .size = rounded,
        .asked_address = address + skew,
        .asked_size = size,
        .host = host - skew,
        .pool = pool,
        .readers = HRR_ALL_AGENTS,
        .writers = HRR_ALL_AGENTS,
        .birth = hrr_space_clock() + 1,
    };
    if (hrr_space_add(mapping))
        return true;
    hrr_addresses_give_back(address, rounded);
    return false;
}

static struct pin *add_lock(uint64_t host, uint64_t size, struct hrr_pool *pool)
{
    struct hrr_map_entry *entry = hrr_map_insert(&pins_by_host, host);
    struct pin *largest = entry ? entry->pointer : NULL;

    if (!entry)
        return NULL;
    if (largest && largest->mapping.asked_size >= size) {
        largest->lock_count++;
        return largest;
    }
    struct pin *pin = malloc(sizeof(*pin));
    if (!pin || !map_pages(host, size, pool, &pin->mapping)) {
        if (!largest)
            hrr_map_remove(&pins_by_host, host);
        free(pin);
        return NULL;
    }
    pin->lock_count = largest ? largest->lock_count + 1 : 1;
    pin->smaller = largest;
    entry->pointer = pin;
    return pin;
}

enum hsa_status hsa_amd_memory_lock_to_pool(void *host, size_t size,
                                            struct hrr_agent *const *agents HSA_UNUSED,
                                            int agent_count HSA_UNUSED, struct hrr_pool *pool,
                                            uint32_t flags HSA_UNUSED, uint64_t *address)
{
    if (!host || !pool || size == 0 || size > HRR_LARGEST_SIZE)
        return HSA_BAD_ARGUMENT;
    if (hrr_probe_range(host, size) == HRR_PROBE_UNREADABLE)
        return HSA_FAILED;
    pthread_mutex_lock(&lock);
    struct pin *pin = add_lock((uintptr_t)host, size, pool);
    *address = pin ? pin->mapping.asked_address : 0;
    pthread_mutex_unlock(&lock);
    return pin ? HSA_OK : HSA_OUT_OF_RESOURCES;
}

static void free_pins(struct pin *pin)
{
    while (pin) {
        struct pin *smaller = pin->smaller;
        struct hrr_mapping removed;

        if (hrr_space_remove(pin->mapping.address, HRR_MAPPING_PINNED, &removed))
            hrr_addresses_give_back(removed.address, removed.size);
        free(pin);
        pin = smaller;
    }
}

enum hsa_status hsa_amd_memory_unlock(void *host)
{
    pthread_mutex_lock(&lock);
    struct pin *pin = hrr_map_get(&pins_by_host, (uintptr_t)host);
    bool was_last = pin && --pin->lock_count == 0;
    if (was_last)
        hrr_map_remove(&pins_by_host, (uintptr_t)host);
    pthread_mutex_unlock(&lock);
    if (was_last)
        free_pins(pin);
    return HSA_OK;
}

bool hrr_pinned_find(uint64_t host, struct hrr_mapping *found)
{
    bool exists = false;

    pthread_mutex_lock(&lock);
    for (struct hrr_map_entry *entry = hrr_map_next(&pins_by_host, NULL); entry && !exists;
         entry = hrr_map_next(&pins_by_host, entry)) {
        const struct pin *pin = entry->pointer;

        exists = host - entry->key < pin->mapping.asked_size;
        if (exists)
            *found = pin->mapping;
    }
    pthread_mutex_unlock(&lock);
    return exists;
}
