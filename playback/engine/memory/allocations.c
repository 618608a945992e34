#include "playback/engine/memory/allocations.h"

#include <stdlib.h>

#define FREED_LIMIT 65536
#define NEAR 65536

static struct hrr_allocation *allocation_of(const struct hrr_range *range)
{
    return range ? range->pointer : NULL;
}

static void forget_freed(struct hrr_allocations *table, uint64_t start, uint64_t size)
{
    struct hrr_allocation *old;
    while ((old = allocation_of(hrr_range_map_overlap(&table->freed, start, size)))) {
        hrr_range_map_remove(&table->freed, old->origin.recorded);
        free(old);
    }
}

void hrr_allocations_retire(struct hrr_allocations *table, struct hrr_allocation *allocation)
{
    const struct hrr_allocation_origin *origin = &allocation->origin;
    pthread_mutex_lock(&table->lock);
    if (hrr_allocations_find_live(table, origin->live) == allocation)
        hrr_range_map_remove(&table->by_live, origin->live);
    hrr_range_map_remove(&table->by_recorded, origin->recorded);
    pthread_mutex_unlock(&table->lock);
    forget_freed(table, origin->recorded, origin->size);
    if (table->freed.count >= FREED_LIMIT)
        forget_freed(table, hrr_range_map_next(&table->freed, NULL)->start, 1);
    if (!hrr_range_map_insert(&table->freed, origin->recorded, origin->size, allocation, NULL))
        free(allocation);
}

static void widen_moved(struct hrr_allocations *table, uint64_t start, uint64_t end)
{
    uint64_t low = table->moved_span && table->moved_low < start ? table->moved_low : start;
    uint64_t high = table->moved_low + table->moved_span;
    table->moved_low = low;
    table->moved_span = (end > high ? end : high) - low;
}

/* An allocation may be bound before the runtime has finished freeing the last one at its place. */
static bool index_by_live(struct hrr_allocations *table, struct hrr_allocation *allocation)
{
    const struct hrr_allocation_origin *origin = &allocation->origin;
    const struct hrr_range *old;
    while ((old = hrr_range_map_overlap(&table->by_live, origin->live, origin->size)))
        hrr_range_map_remove(&table->by_live, old->start);
    return hrr_range_map_insert(&table->by_live, origin->live, origin->size, allocation, NULL);
}

struct hrr_allocation *hrr_allocations_add(struct hrr_allocations *table,
                                           const struct hrr_allocation_origin *origin)
{
    if (origin->size == 0 || origin->size >= UINT64_MAX - origin->recorded)
        return NULL;
    struct hrr_allocation *old;
    while ((old = allocation_of(
                hrr_range_map_overlap(&table->by_recorded, origin->recorded, origin->size))))
        hrr_allocations_retire(table, old);

    struct hrr_allocation *allocation = calloc(1, sizeof *allocation);
    if (!allocation)
        return NULL;
    allocation->origin = *origin;
    pthread_mutex_lock(&table->lock);
    bool added =
        hrr_range_map_insert(&table->by_recorded, origin->recorded, origin->size, allocation, NULL);
    if (!added || !index_by_live(table, allocation)) {
        hrr_range_map_remove(&table->by_recorded, origin->recorded);
        free(allocation);
        allocation = NULL;
    }
    pthread_mutex_unlock(&table->lock);
    if (origin->live != origin->recorded)
        widen_moved(table, origin->recorded, origin->recorded + origin->size + 1);
    return allocation;
}

struct hrr_allocation *hrr_allocations_find(const struct hrr_allocations *table, uint64_t recorded)
{
    return allocation_of(hrr_range_map_find(&table->by_recorded, recorded));
}

struct hrr_allocation *hrr_allocations_find_live(const struct hrr_allocations *table, uint64_t live)
{
    return allocation_of(hrr_range_map_find(&table->by_live, live));
}

static struct hrr_allocation *resolve(const struct hrr_range_map *map, uint64_t recorded)
{
    const struct hrr_range *range = hrr_range_map_floor(map, recorded);
    return range && recorded - range->start <= range->size ? range->pointer : NULL;
}

struct hrr_allocation *hrr_allocations_resolve(const struct hrr_allocations *table,
                                               uint64_t recorded)
{
    return resolve(&table->by_recorded, recorded);
}

struct hrr_allocation *hrr_allocations_resolve_freed(const struct hrr_allocations *table,
                                                     uint64_t recorded)
{
    return resolve(&table->freed, recorded);
}

struct hrr_allocation *hrr_allocations_near(const struct hrr_allocations *table, uint64_t recorded)
{
    const struct hrr_range *below = hrr_range_map_floor(&table->by_recorded, recorded);
    const struct hrr_range *above = hrr_range_map_ceiling(&table->by_recorded, recorded);
    uint64_t past = below ? recorded - below->start - below->size : UINT64_MAX;
    uint64_t before = above ? above->start - recorded : UINT64_MAX;
    if ((past > NEAR && before > NEAR) || hrr_range_map_find(&table->freed, recorded))
        return NULL;
    return allocation_of(before <= past ? above : below);
}
