/*
 * The address space that all GPUs share: what is mapped where, and for whom.
 *
 * Lookups give copies. The memory that a copy points to stays valid while the thread is inside
 * the space, because a removal waits for every thread that was inside to leave.
 */
#pragma once

#include "softgpu/abi/memory.h"
#include "softgpu/memory/backing.h"

enum hrr_mapping_kind {
    HRR_MAPPING_DEVICE,
    HRR_MAPPING_HOST,
    HRR_MAPPING_PINNED,   /* the program's own memory, at a second address */
    HRR_MAPPING_MANAGED,  /* the program's own memory, which it may unmap without telling us */
    HRR_MAPPING_VIRTUAL,  /* placed by the virtual memory API */
    HRR_MAPPING_IMPORTED, /* another process's */
    HRR_MAPPING_CODE,
    HRR_MAPPING_INTERNAL, /* signals, queues and image descriptors */
};

struct hrr_mapping {
    enum hrr_mapping_kind kind;
    uint64_t address;
    uint64_t size;
    /* What was asked for, before rounding. */
    uint64_t asked_address;
    uint64_t asked_size;
    /* The bytes are at `offset` in `backing`, or if that is NULL, at the CPU's `host`. */
    struct hrr_backing *backing;
    uint64_t offset;
    uint64_t host;
    struct hrr_pool *pool;
    uint32_t readers; /* sets of agents */
    uint32_t writers;
    uint64_t birth; /* by hrr_space_clock */
};

/* Fails without memory, or if it overlaps another. It replaces managed memory that has gone. */
bool hrr_space_add(const struct hrr_mapping *mapping);

/* Removes the mapping of that kind that starts at `address`. Call it from outside the space. */
bool hrr_space_remove(uint64_t address, enum hrr_mapping_kind kind, struct hrr_mapping *removed);

/* The mapping that holds `address`. */
bool hrr_space_find(uint64_t address, struct hrr_mapping *found);

/* The lowest mapping that overlaps the range. */
bool hrr_space_find_within(uint64_t address, uint64_t size, struct hrr_mapping *found);

/* The mapping that holds `address` or is closest to it, internal ones aside. */
bool hrr_space_find_nearest(uint64_t address, struct hrr_mapping *found);

/* Sets what `agents` may do to each mapping that overlaps the range. False if none does. */
bool hrr_space_permit(uint64_t address, uint64_t size, uint32_t agents, uint32_t permissions);

/* Counts the mappings that were ever added. */
uint64_t hrr_space_clock(void);

/* These do not nest. A thread that stays long must leave for a moment when it is awaited. */
void hrr_space_enter(void);
void hrr_space_leave(void);
bool hrr_space_is_awaited(void);

/* Waits for every thread to leave, and keeps them out until it resumes. */
void hrr_space_pause(void);
void hrr_space_resume(void);

/* In a forked child, forgets the parent's threads. */
void hrr_space_after_fork(void);

/* How far `address` lies outside a range. */
static inline uint64_t hrr_distance(uint64_t address, uint64_t start, uint64_t size)
{
    if (address < start)
        return start - address;
    return address - start < size ? 0 : address - start - size + 1;
}
