/* The state that the files of playback/engine/memory/ share. */
#pragma once

#include "common/map.h"
#include "common/tolerance.h"
#include "model/api/leaves.h"
#include "playback/engine/call.h"
#include "playback/engine/memory/counterparts.h"
#include "playback/engine/memory/windows.h"

#include <hrr/archive.h>

struct hrr_replay_memory {
    struct hrr_counterparts allocations;
    struct hrr_windows windows;
    struct hrr_placement *placement; /* NULL if nothing is placed */
    struct hrr_shared *shared;
    struct hrr_range_map downloads; /* the first byte of each that is queued, with its call */
    struct hrr_unwritten *unwritten;
    struct hrr_tolerance tolerance;
    uint64_t tolerated; /* values that agreed only within it */
};

/* Stands in for pageable memory while one call runs. */
struct hrr_staging {
    uint64_t recorded;
    uint64_t size;
    uint8_t *bytes;
};

/* What one call keeps from phase to phase. */
struct hrr_memory_call {
    struct hrr_map unresolved; /* input addresses that lie in no allocation */
    struct hrr_staging upload;
    struct hrr_staging download;
    bool must_fail;        /* it failed when recorded, but our memory would let it through */
    bool from_pools;       /* as for the allocation that it makes or ends */
    bool may_stall;        /* it waits, and work that was queued has not finished */
    struct hrr_work *work; /* NULL unless work runs singly */
    bool releases;
    struct hrr_allocation_origin released;
    uint64_t announced_at; /* where tools know it, or 0 */
};

/* The call's state, made if need be. NULL is reported. */
struct hrr_memory_call *hrr_memory_call_of(struct hrr_replay_call *call);

/* A parameter or field of the rebuilt arguments, by its role. */
struct hrr_leaf hrr_memory_leaf(const struct hrr_replay_call *call, unsigned role);

/* The live stream that a call names; else the default one that it uses. */
bool hrr_memory_stream(const struct hrr_replay_call *call, void **stream);

/* Reports an attachment that cannot be right. Returns false. */
bool hrr_memory_damaged(struct hrr_replay_call *call, const char *attachment);

/* Reports a recorded address that lies in no allocation. `what` is a noun, such as "its source". */
void hrr_memory_unresolved(struct hrr_replay_call *call, const char *what, uint64_t recorded);

#define HRR_MILLISECOND UINT64_C(1000000)
