/*
 * Where each recorded allocation lives now. The table changes only in REBUILD and COMPARE, which
 * take turns, so those phases read it with no lock.
 */
#pragma once

#include "model/allocations.h"
#include "playback/engine/memory/origin.h"

#include <pthread.h>

#define HRR_RECENT_LAUNCHES 4

struct hrr_launch_mark {
    uint64_t index;
    uint64_t kernel;
};

struct hrr_counterpart {
    struct hrr_allocation recorded; /* its view from a device has a counterpart of its own */
    uint64_t live;
    bool pooled;         /* it was made in a stream's order */
    bool from_pools;     /* and by placement's, which the runtime knows nothing of */
    bool announced;      /* tools have heard of it */
    uint64_t alias;      /* the recorded address of that view */
    uint64_t live_alias; /* that view in this run, even if the recording had none */
    struct hrr_launch_mark launches[HRR_RECENT_LAUNCHES];
    uint64_t launch_count;
};

/* Where kernels see it. */
static inline uint64_t hrr_counterpart_on_gpu(const struct hrr_counterpart *allocation)
{
    return allocation->live_alias ? allocation->live_alias : allocation->live;
}

struct hrr_counterparts {
    pthread_mutex_t lock; /* held while the maps change, and by readers outside their turn */
    struct hrr_allocations by_recorded;
    struct hrr_range_map by_live;
    /* For tools: what kernels see, with mappings in place of reservations, to recorded starts. */
    struct hrr_range_map reachable;
    /* Freed ones, until their recorded addresses are used again: data may still point to them. */
    struct hrr_allocations freed;
    /* Every recorded address that has ever needed translating lies within these. */
    uint64_t moved_low;
    uint64_t moved_span;
};

/* Adds an allocation, in place of any that it overlaps. NULL without memory or if it wraps. */
struct hrr_counterpart *hrr_counterparts_add(struct hrr_counterparts *table,
                                             struct hrr_allocation recorded, uint64_t live);

/* Moves an allocation among the freed ones, or forgets it. */
void hrr_counterparts_retire(struct hrr_counterparts *table, struct hrr_counterpart *allocation);

/* Kernels can now reach it at its `live` address, or no longer can. False without memory. */
bool hrr_counterparts_set_reachable(struct hrr_counterparts *table,
                                    const struct hrr_allocation_origin *origin, bool is_reachable);

struct hrr_counterpart *hrr_counterparts_find(const struct hrr_counterparts *table,
                                              uint64_t recorded);
struct hrr_counterpart *hrr_counterparts_find_live(const struct hrr_counterparts *table,
                                                   uint64_t live);

/* These two also take a pointer just past the end. */
struct hrr_counterpart *hrr_counterparts_resolve(const struct hrr_counterparts *table,
                                                 uint64_t recorded);
struct hrr_counterpart *hrr_counterparts_resolve_freed(const struct hrr_counterparts *table,
                                                       uint64_t recorded);

/*
 * For an address in no allocation: the nearest one within 64 KiB, as a shifted pointer would be.
 * NULL if there is none, or the address lies in a freed one.
 */
struct hrr_counterpart *hrr_counterparts_near(const struct hrr_counterparts *table,
                                              uint64_t recorded);

struct hrr_allocation_origin hrr_counterpart_origin(const struct hrr_counterpart *allocation);

static inline uint64_t hrr_counterpart_live(const struct hrr_counterpart *allocation,
                                            uint64_t recorded)
{
    return allocation->live + (recorded - allocation->recorded.start);
}

static inline bool hrr_counterpart_has_moved(const struct hrr_counterpart *allocation)
{
    return allocation->live != allocation->recorded.start;
}

static inline void *hrr_pointer_to(uint64_t address)
{
    return (void *)(uintptr_t)address;
}
