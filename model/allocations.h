/* The live allocations of a process, by address. */
#pragma once

#include "common/range_map.h"
#include "model/attachments.h"
#include "model/operation.h"

enum hrr_memory_kind {
    HRR_MEMORY_DEVICE,
    HRR_MEMORY_PINNED,
    HRR_MEMORY_MANAGED,
    HRR_MEMORY_REGISTERED, /* the program's own, which it may unmap or protect at any time */
    HRR_MEMORY_RESERVED,
    HRR_MEMORY_IMPORTED,
    HRR_MEMORY_GLOBAL,
};

/* An owner that keeps more about an allocation makes this the first member of its own struct. */
struct hrr_allocation {
    uint64_t start;
    uint64_t size;
    uint64_t alias; /* its address on the device, if that differs; else 0 */
    enum hrr_memory_kind kind;
    int device;
    bool host;       /* the CPU can read it */
    uint64_t index;  /* of the recorded call that made it */
    const char *api; /* of that call, or NULL for a managed variable */
};

/* A zeroed table is empty. It owns none of its allocations. */
struct hrr_allocations {
    struct hrr_range_map ranges; /* by start, and again by alias */
    uint64_t lowest, highest;    /* of all there ever were */
};

/* Of the memory that a function makes or finds. */
enum hrr_memory_kind hrr_memory_kind_of(const struct hrr_meaning *meaning);

/* What an operation made, given its `allocated` attachment. */
struct hrr_allocation hrr_allocation_of(const struct hrr_operation *operation,
                                        const struct hrr_attachment *allocated);

/* Such as "pinned". */
const char *hrr_memory_kind_name(enum hrr_memory_kind kind);

/* The offset of an address that lies in an allocation or in its alias, or just past either. */
static inline uint64_t hrr_allocation_offset(const struct hrr_allocation *allocation,
                                             uint64_t address)
{
    uint64_t offset = address - allocation->start;

    return offset <= allocation->size ? offset : address - allocation->alias;
}

static inline bool hrr_allocation_contains(const struct hrr_allocation *allocation, uint64_t start,
                                           uint64_t size)
{
    uint64_t offset = start - allocation->start;

    return offset <= allocation->size && size <= allocation->size - offset;
}

/*
 * An allocation that is in the way of adding this one, or NULL. The call that ended it went unseen,
 * as when a device is reset, so the owner removes it.
 */
struct hrr_allocation *hrr_allocations_overlap(const struct hrr_allocations *table,
                                               const struct hrr_allocation *allocation);

/* False without memory, or if it is empty, wraps around or overlaps another. */
bool hrr_allocations_insert(struct hrr_allocations *table, struct hrr_allocation *allocation);

void hrr_allocations_remove(struct hrr_allocations *table, const struct hrr_allocation *allocation);

/* The allocation that holds an address. */
struct hrr_allocation *hrr_allocations_at(const struct hrr_allocations *table, uint64_t address);

/* The same, or else the one that ends just there, as pointers to an end do. */
struct hrr_allocation *hrr_allocations_pointed_to(const struct hrr_allocations *table,
                                                  uint64_t address);

/* Packed structs put pointers at any offset. In large data, only every fourth is worth the time. */
static inline size_t hrr_pointer_step(size_t data_size)
{
    return data_size <= 4096 ? 1 : sizeof(uint32_t);
}

/* How far outside its allocation a program may have shifted a pointer, as to count from 1. */
#define HRR_POINTER_SHIFT 65536

struct hrr_neighbours {
    struct hrr_allocation *below, *above; /* either may be NULL */
    bool is_below_nearer;
};

/*
 * Those that a pointer may be meant for. In an allocation, that is it, and one that ends just
 * there. Outside any, it is those on both sides that a shift could reach.
 */
struct hrr_neighbours hrr_allocations_around(const struct hrr_allocations *table, uint64_t address);

/* The first that starts at or above `address`. */
struct hrr_allocation *hrr_allocations_from(const struct hrr_allocations *table, uint64_t address);
