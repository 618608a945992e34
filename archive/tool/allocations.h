/* Follows a process's allocations, so that an address can be named by the one that holds it. */
#pragma once

#include "common/range_map.h"
#include "model/graph/meaning.h"

struct hrr_allocation {
    const char *kind; /* such as "device" or "pinned" */
    uint64_t number;  /* from 1, in the order made */
    uint64_t born;    /* the order of the return that made it */
    uint64_t alias;   /* where the same memory also lies, or 0 */
};

/* Set `process` and zero the rest. */
struct hrr_allocations {
    const struct hrr_process *process;
    struct hrr_range_map ranges;
    uint64_t count;
    uint64_t lowest, highest; /* of all there ever were */
    struct hrr_deferred_range *deferred;
    size_t deferred_count;
    size_t deferred_capacity;
};

struct hrr_place {
    const struct hrr_allocation *allocation; /* NULL if none holds the address */
    uint64_t start;
    uint64_t offset;
};

/* A call's new allocations are added before it is shown, and its releases applied after. */
bool hrr_allocations_add(struct hrr_allocations *allocations, const struct hrr_meaning *meaning,
                         const struct hrr_call *call, struct hrr_error *error);
void hrr_allocations_release(struct hrr_allocations *allocations, const struct hrr_meaning *meaning,
                             const struct hrr_call *call);

/* The end of an allocation counts as its own, unless another starts there. */
struct hrr_place hrr_allocations_find(const struct hrr_allocations *allocations, uint64_t address);

/* The first offset from `start` on of such an address in `bytes`, aligned or not; else `size`. */
size_t hrr_allocations_scan(const struct hrr_allocations *allocations, const uint8_t *bytes,
                            size_t size, size_t start, uint64_t *address);

void hrr_allocations_free(struct hrr_allocations *allocations);
