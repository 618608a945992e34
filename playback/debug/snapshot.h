/*
 * The memory of one launch, before and after it. On the software GPU that is the pages which the
 * kernel touches. Elsewhere it is all that its arguments and globals lead to, pointer by pointer.
 *
 * There is one snapshot at a time, and no other kernel may run during it.
 */
#pragma once

#include "common/memory_check.h"
#include "playback/debug/regions.h"

/* No piece is longer. */
#define HRR_PIECE_LIMIT (UINT64_C(64) << 20)

struct hrr_piece {
    struct hrr_region region;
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
    bool keeps_reads;                       /* else only what may be written is needed */
    /* Those of one region are neighbours, in order of address. */
    struct hrr_piece *pieces;
    size_t piece_count;
    size_t piece_capacity;
    bool touched_other; /* memory in no region, such as the runtime's heap for kernels */
};

/* Call it just before the launch, with the first four fields set. */
bool hrr_snapshot_begin(struct hrr_snapshot *snapshot);

/* Completes `before` in all pieces. It makes no HIP call, so it suits a fault. False: no memory. */
bool hrr_snapshot_gather(struct hrr_snapshot *snapshot);

/* The launch has finished: gathers, and reads `after`. */
bool hrr_snapshot_end(struct hrr_snapshot *snapshot);

/* Puts back what the launch changed. */
bool hrr_snapshot_restore(const struct hrr_snapshot *snapshot);

/* Sets `*is_same` to whether memory now holds `after`. */
bool hrr_snapshot_compare(const struct hrr_snapshot *snapshot, bool *is_same);

void hrr_snapshot_free(struct hrr_snapshot *snapshot);

/* For the two ways of filling a snapshot. The piece has room in `before`. NULL without memory. */
struct hrr_piece *hrr_snapshot_add(struct hrr_snapshot *snapshot, const struct hrr_region *region,
                                   uint64_t address, size_t size);
