#include "softgpu/memory/space.h"

#include "common/range_map.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t map_lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_range_map mappings;
static _Atomic uint64_t added_count;

/* Threads inside the space hold it for reading. Unless writers go first, a free could starve. */
static pthread_rwlock_t presence = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static atomic_uint pause_requests;

void hrr_space_enter(void)
{
    pthread_rwlock_rdlock(&presence);
}

void hrr_space_leave(void)
{
    pthread_rwlock_unlock(&presence);
}

bool hrr_space_is_awaited(void)
{
    return pause_requests > 0;
}

void hrr_space_pause(void)
{
    pause_requests++;
    pthread_rwlock_wrlock(&presence);
    pause_requests--;
}

void hrr_space_resume(void)
{
    pthread_rwlock_unlock(&presence);
}

void hrr_space_after_fork(void)
{
    map_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    presence = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    pause_requests = 0;
}

uint64_t hrr_space_clock(void)
{
    return added_count;
}

static struct hrr_mapping *mapping_of(const struct hrr_range *range)
{
    return range ? range->pointer : NULL;
}

static bool copy_out(const struct hrr_mapping *mapping, struct hrr_mapping *copy)
{
    if (mapping)
        *copy = *mapping;
    return mapping != NULL;
}

static void erase(struct hrr_mapping *mapping)
{
    hrr_range_map_remove(&mappings, mapping->address);
    free(mapping);
}

/* The system has handed out these addresses anew, so managed memory that had them is gone. */
static void erase_managed(uint64_t address, uint64_t size)
{
    for (;;) {
        struct hrr_mapping *old = mapping_of(hrr_range_map_overlap(&mappings, address, size));

        if (!old || old->kind != HRR_MAPPING_MANAGED)
            return;
        erase(old);
    }
}

bool hrr_space_add(const struct hrr_mapping *mapping)
{
    struct hrr_mapping *kept = malloc(sizeof(*kept));

    if (!kept)
        return false;
    *kept = *mapping;
    pthread_mutex_lock(&map_lock);
    kept->birth = ++added_count;
    erase_managed(kept->address, kept->size);
    bool is_added = hrr_range_map_insert(&mappings, kept->address, kept->size, kept, NULL) != NULL;
    pthread_mutex_unlock(&map_lock);
    if (!is_added)
        free(kept);
    return is_added;
}

bool hrr_space_remove(uint64_t address, enum hrr_mapping_kind kind, struct hrr_mapping *removed)
{
    pthread_mutex_lock(&map_lock);
    struct hrr_mapping *mapping = mapping_of(hrr_range_map_find(&mappings, address));
    bool matches = mapping && mapping->address == address && mapping->kind == kind;
    if (matches) {
        *removed = *mapping;
        erase(mapping);
    }
    pthread_mutex_unlock(&map_lock);
    if (matches) {
        hrr_space_pause();
        hrr_space_resume();
    }
    return matches;
}

bool hrr_space_find_within(uint64_t address, uint64_t size, struct hrr_mapping *found)
{
    pthread_mutex_lock(&map_lock);
    bool exists = copy_out(mapping_of(hrr_range_map_overlap(&mappings, address, size)), found);
    pthread_mutex_unlock(&map_lock);
    return exists;
}

bool hrr_space_find(uint64_t address, struct hrr_mapping *found)
{
    return hrr_space_find_within(address, 1, found);
}

bool hrr_space_find_nearest(uint64_t address, struct hrr_mapping *found)
{
    const struct hrr_mapping *nearest = NULL;
    uint64_t least = UINT64_MAX;

    pthread_mutex_lock(&map_lock);
    for (struct hrr_range *range = hrr_range_map_next(&mappings, NULL); range;
         range = hrr_range_map_next(&mappings, range)) {
        const struct hrr_mapping *mapping = range->pointer;
        uint64_t distance = hrr_distance(address, mapping->address, mapping->size);

        /* On a tie the lower one wins, as overruns are more common than underruns. */
        if (mapping->kind != HRR_MAPPING_INTERNAL && distance < least) {
            nearest = mapping;
            least = distance;
        }
    }
    bool exists = copy_out(nearest, found);
    pthread_mutex_unlock(&map_lock);
    return exists;
}

static uint32_t with_members(uint32_t set, uint32_t members, bool are_in)
{
    return are_in ? set | members : set & ~members;
}

bool hrr_space_permit(uint64_t address, uint64_t size, uint32_t agents, uint32_t permissions)
{
    pthread_mutex_lock(&map_lock);
    struct hrr_range *range = hrr_range_map_overlap(&mappings, address, size);
    bool exists = range != NULL;
    for (; range && range->start < address + size; range = hrr_range_map_next(&mappings, range)) {
        struct hrr_mapping *mapping = range->pointer;

        mapping->readers = with_members(mapping->readers, agents, permissions & HSA_MAY_READ);
        mapping->writers = with_members(mapping->writers, agents, permissions & HSA_MAY_WRITE);
    }
    pthread_mutex_unlock(&map_lock);
    return exists;
}
