/*
 * Divides memory among allocations in ROCr's place, so that each gets its recorded address. Its
 * own division depends on all that the process has ever allocated, and on its release.
 *
 * HIP asks ROCr for each allocation. We answer the one that a thread has a wish for with a piece
 * of a block, which we take from ROCr at a steered address. Any thread may call these.
 */
#pragma once

#include "common/memory_check.h"
#include "playback/engine/placement/plan.h"

struct hrr_piece_wish {
    uint64_t address;
    uint64_t size;
    bool is_on_device;
    bool is_exported; /* to another process, so it must lie in one block */
    bool is_open;     /* to every GPU that can reach it */
};

/* Before the runtime is loaded. `softgpu` may be NULL. */
void hrr_blocks_start(const struct hrr_address_plan *plan, const struct hrr_memory_check *softgpu);

/* It first waits for announced releases there. */
void hrr_blocks_wish(const struct hrr_piece_wish *wish);
void hrr_blocks_end_wish(void);

/* A release counts from its entry, so a new allocation may have to wait for another thread's. */
void hrr_blocks_announce_release(uint64_t address);

/* Gives back the blocks in this range that have no pieces. */
void hrr_blocks_trim(uint64_t start, uint64_t size);
