/*
 * The address space that all GPUs share: what is mapped where, and for whom.
 *
 * The driver maps whole blocks, which ROCr divides among allocations. The pieces that we learn of
 * are kept too, and a lookup inside one gives that piece alone.
 *
 * Lookups give copies. The memory that a copy points to stays valid while the thread is inside
 * the space, because a removal waits for every thread that was inside to leave.
 */
#pragma once

#include "softgpu/memory/backing.h"

enum hrr_mapping_kind {
    HRR_MAPPING_DEVICE,
    HRR_MAPPING_HOST,
    HRR_MAPPING_PINNED,  /* the program's own memory, at a second address */
    HRR_MAPPING_MANAGED, /* the program's own memory, which it may unmap without telling us */
    HRR_MAPPING_CODE,
    HRR_MAPPING_INTERNAL, /* ROCr's own host memory: signals, queues and image descriptors */
};

enum hrr_permission {
    HRR_MAY_READ = 1,
    HRR_MAY_WRITE = 2,
};

struct hrr_mapping {
    enum hrr_mapping_kind kind;
    uint64_t address;
    uint64_t size;
    /* The bytes are at `offset` in `backing`, or if that is NULL, at the CPU's `host`. */
    struct hrr_backing *backing;
    uint64_t offset;
    uint64_t host;
    uint64_t readers; /* sets of GPUs */
    uint64_t writers;
    uint64_t birth; /* by hrr_space_clock */
};

/* Fails without memory, or if it overlaps another. It takes a reference to the backing. */
bool hrr_space_add(const struct hrr_mapping *mapping);

/* Removes the mapping that starts at `address`, and its pieces. Call it from outside the space. */
void hrr_space_remove(uint64_t address);

/* Sets what `gpus` may do to the mapping that starts at `address`. Returns who may now use it. */
uint64_t hrr_space_permit(uint64_t address, uint64_t gpus, unsigned permissions);

/* Notes a piece, in place of any that it overlaps. The bytes of a new allocation are made fresh. */
void hrr_space_add_allocation(uint64_t address, uint64_t size);
void hrr_space_add_code(uint64_t address, uint64_t size);
void hrr_space_remove_allocation(uint64_t address);

/* The mapping, or the piece of one, that holds `address`. */
bool hrr_space_find(uint64_t address, struct hrr_mapping *found);

/* Whether anything is mapped in the range. */
bool hrr_space_overlaps(uint64_t address, uint64_t size);

/* The exact bounds of the allocation that holds `address` or is closest to it. Empty if none. */
struct hrr_extent hrr_space_nearest_allocation(uint64_t address);

/* Counts the mappings and pieces that were ever made. A tick counts one, and gives its birth. */
uint64_t hrr_space_clock(void);
uint64_t hrr_space_tick(void);

/* These do not nest. A thread that stays long must leave for a moment when it is awaited. */
void hrr_space_enter(void);
void hrr_space_leave(void);
bool hrr_space_is_awaited(void);

/* Waits for every thread to leave, and keeps them out until it resumes. */
void hrr_space_pause(void);
void hrr_space_resume(void);

/* How far `address` lies outside a range. */
static inline uint64_t hrr_distance(uint64_t address, uint64_t start, uint64_t size)
{
    if (address < start)
        return start - address;
    return address - start < size ? 0 : address - start - size + 1;
}
