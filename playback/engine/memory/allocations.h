/*
 * Where each recorded allocation lives now. The table changes only in REBUILD and COMPARE, which
 * take turns, so those phases read it with no lock.
 */
#pragma once

#include "common/range_map.h"
#include "playback/engine/memory/origin.h"

#include <pthread.h>

#define HRR_RECENT_LAUNCHES 4

struct hrr_launch_mark {
    uint64_t index;
    uint64_t kernel;
};

struct hrr_allocation {
    struct hrr_allocation_origin origin;
    int device;
    bool pooled;         /* it was made in a stream's order */
    bool from_pools;     /* and by placement's, which the runtime knows nothing of */
    bool announced;      /* tools have heard of it */
    uint64_t alias;      /* the recorded address of the allocation that is its view from a device */
    uint64_t live_alias; /* that view in this run, even if the recording had none */
    struct hrr_launch_mark launches[HRR_RECENT_LAUNCHES];
    uint64_t launch_count;
};

struct hrr_allocations {
    pthread_mutex_t lock; /* held while `by_live` changes, and by readers outside their turn */
    struct hrr_range_map by_recorded;
    struct hrr_range_map by_live;
    /* Freed ones, until their recorded addresses are used again: data may still point to them. */
    struct hrr_range_map freed;
    /* Every recorded address that has ever needed translating lies within these. */
    uint64_t moved_low;
    uint64_t moved_span;
};

/* Adds an allocation, in place of any that it overlaps. NULL without memory or if it wraps. */
struct hrr_allocation *hrr_allocations_add(struct hrr_allocations *table,
                                           const struct hrr_allocation_origin *origin);

/* Moves an allocation among the freed ones, or forgets it. */
void hrr_allocations_retire(struct hrr_allocations *table, struct hrr_allocation *allocation);

struct hrr_allocation *hrr_allocations_find(const struct hrr_allocations *table, uint64_t recorded);
struct hrr_allocation *hrr_allocations_find_live(const struct hrr_allocations *table,
                                                 uint64_t live);

/* These two also take a pointer just past the end. */
struct hrr_allocation *hrr_allocations_resolve(const struct hrr_allocations *table,
                                               uint64_t recorded);
struct hrr_allocation *hrr_allocations_resolve_freed(const struct hrr_allocations *table,
                                                     uint64_t recorded);

/*
 * For an address in no allocation: the nearest one within 64 KiB, as a shifted pointer would be.
 * NULL if there is none, or the address lies in a freed one.
 */
struct hrr_allocation *hrr_allocations_near(const struct hrr_allocations *table, uint64_t recorded);

static inline uint64_t hrr_allocation_live(const struct hrr_allocation *allocation,
                                           uint64_t recorded)
{
    return allocation->origin.live + (recorded - allocation->origin.recorded);
}

static inline bool hrr_allocation_has_moved(const struct hrr_allocation *allocation)
{
    return allocation->origin.live != allocation->origin.recorded;
}

static inline bool hrr_allocation_holds(const struct hrr_allocation *allocation, uint64_t recorded,
                                        uint64_t size)
{
    uint64_t offset = recorded - allocation->origin.recorded;
    return offset <= allocation->origin.size && size <= allocation->origin.size - offset;
}

static inline void *hrr_pointer_to(uint64_t address)
{
    return (void *)(uintptr_t)address;
}
