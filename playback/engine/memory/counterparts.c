#include "playback/engine/memory/counterparts.h"

#include <stdlib.h>

#define FREED_LIMIT 65536

static struct hrr_counterpart *counterpart_of(struct hrr_allocation *recorded)
{
    return (struct hrr_counterpart *)recorded;
}

static void forget_freed(struct hrr_counterparts *table, struct hrr_allocation *freed)
{
    hrr_allocations_remove(&table->freed, freed);
    free(freed);
}

void hrr_counterparts_retire(struct hrr_counterparts *table, struct hrr_counterpart *allocation)
{
    pthread_mutex_lock(&table->lock);
    if (hrr_counterparts_find_live(table, allocation->live) == allocation)
        hrr_range_map_remove(&table->by_live, allocation->live);
    hrr_allocations_remove(&table->by_recorded, &allocation->recorded);
    pthread_mutex_unlock(&table->lock);

    struct hrr_allocation *old;
    while ((old = hrr_allocations_overlap(&table->freed, &allocation->recorded)))
        forget_freed(table, old);
    if (table->freed.ranges.count >= FREED_LIMIT)
        forget_freed(table, hrr_allocations_from(&table->freed, 0));
    if (!hrr_allocations_insert(&table->freed, &allocation->recorded))
        free(allocation);
}

static void widen_moved(struct hrr_counterparts *table, uint64_t start, uint64_t end)
{
    uint64_t low = table->moved_span && table->moved_low < start ? table->moved_low : start;
    uint64_t high = table->moved_low + table->moved_span;
    table->moved_low = low;
    table->moved_span = (end > high ? end : high) - low;
}

/* An allocation may be bound before the runtime has finished freeing the last one at its place. */
static bool index_by_live(struct hrr_counterparts *table, struct hrr_counterpart *allocation)
{
    uint64_t size = allocation->recorded.size;
    hrr_range_map_remove_overlaps(&table->by_live, allocation->live, size, NULL);
    return hrr_range_map_insert(&table->by_live, allocation->live, size, allocation, NULL);
}

struct hrr_counterpart *hrr_counterparts_add(struct hrr_counterparts *table,
                                             struct hrr_allocation recorded, uint64_t live)
{
    if (recorded.size == 0 || recorded.size >= UINT64_MAX - recorded.start)
        return NULL;
    recorded.alias = 0;
    struct hrr_allocation *old;
    while ((old = hrr_allocations_overlap(&table->by_recorded, &recorded)))
        hrr_counterparts_retire(table, counterpart_of(old));

    struct hrr_counterpart *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return NULL;
    *allocation = (struct hrr_counterpart){.recorded = recorded, .live = live};
    pthread_mutex_lock(&table->lock);
    if (!hrr_allocations_insert(&table->by_recorded, &allocation->recorded) ||
        !index_by_live(table, allocation)) {
        hrr_allocations_remove(&table->by_recorded, &recorded);
        free(allocation);
        allocation = NULL;
    }
    pthread_mutex_unlock(&table->lock);
    if (live != recorded.start)
        widen_moved(table, recorded.start, recorded.start + recorded.size + 1);
    return allocation;
}

bool hrr_counterparts_set_reachable(struct hrr_counterparts *table,
                                    const struct hrr_allocation_origin *origin, bool is_reachable)
{
    pthread_mutex_lock(&table->lock);
    hrr_range_map_remove_overlaps(&table->reachable, origin->live, origin->size, NULL);
    bool succeeded = !is_reachable || hrr_range_map_assign(&table->reachable, origin->live,
                                                           origin->size, origin->recorded);
    pthread_mutex_unlock(&table->lock);
    return succeeded;
}

struct hrr_counterpart *hrr_counterparts_find(const struct hrr_counterparts *table,
                                              uint64_t recorded)
{
    return counterpart_of(hrr_allocations_at(&table->by_recorded, recorded));
}

struct hrr_counterpart *hrr_counterparts_find_live(const struct hrr_counterparts *table,
                                                   uint64_t live)
{
    const struct hrr_range *range = hrr_range_map_find(&table->by_live, live);
    return range ? range->pointer : NULL;
}

struct hrr_counterpart *hrr_counterparts_resolve(const struct hrr_counterparts *table,
                                                 uint64_t recorded)
{
    return counterpart_of(hrr_allocations_pointed_to(&table->by_recorded, recorded));
}

struct hrr_counterpart *hrr_counterparts_resolve_freed(const struct hrr_counterparts *table,
                                                       uint64_t recorded)
{
    return counterpart_of(hrr_allocations_pointed_to(&table->freed, recorded));
}

struct hrr_counterpart *hrr_counterparts_near(const struct hrr_counterparts *table,
                                              uint64_t recorded)
{
    struct hrr_neighbours around = hrr_allocations_around(&table->by_recorded, recorded);

    if (hrr_allocations_at(&table->freed, recorded))
        return NULL;
    return counterpart_of(around.is_below_nearer ? around.below : around.above);
}

struct hrr_allocation_origin hrr_counterpart_origin(const struct hrr_counterpart *allocation)
{
    const struct hrr_allocation *recorded = &allocation->recorded;
    return (struct hrr_allocation_origin){.live = allocation->live,
                                          .recorded = recorded->start,
                                          .size = recorded->size,
                                          .index = recorded->index,
                                          .api = recorded->api,
                                          .host = recorded->host};
}
