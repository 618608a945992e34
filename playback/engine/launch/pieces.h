/* What a snapshot holds (snapshot.h), for the two ways of filling one. */
#pragma once

#include "common/memory_check.h"
#include "common/range_map.h"
#include "playback/engine/launch/regions.h"
#include <pthread.h>

/* No piece is longer. */
#define HRR_PIECE_LIMIT (UINT64_C(64) << 20)

struct hrr_piece {
    struct hrr_reachable region;
    uint64_t address;
    size_t size;
    uint8_t *before;
    uint8_t *after; /* NULL unless the kernel may have written it, and has finished */
    bool is_written;
};

struct hrr_snapshot {
    const struct hrr_launch *launch;
    const struct hrr_globals *globals;
    const struct hrr_memory_check *watcher; /* or NULL, to follow pointers */
    /* Those of one region are neighbours, in order of address. */
    struct hrr_piece *pieces;
    size_t piece_count;
    size_t piece_capacity;
    bool touched_other; /* memory in no region, such as the runtime's heap for kernels */

    /* What the watcher has shown, until it is turned into pieces. */
    pthread_mutex_t lock;
    struct hrr_range_map pages;
    bool has_lost_page;
};

/* The piece has room in `before`. NULL without memory. */
struct hrr_piece *hrr_snapshot_add(struct hrr_snapshot *snapshot,
                                   const struct hrr_reachable *region, uint64_t address,
                                   size_t size);
