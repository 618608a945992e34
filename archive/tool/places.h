/* Follows a process's allocations, so that an address can be named by the one that holds it. */
#pragma once

#include "model/allocations.h"

struct hrr_numbered_allocation {
    struct hrr_allocation memory;
    uint64_t number; /* from 1, in the order made */
    uint64_t born;   /* the order of the return that made it */
};

/* Set `process` and zero the rest. */
struct hrr_places {
    const struct hrr_process *process;
    struct hrr_allocations table;
    uint64_t count;
    struct hrr_deferred_allocation *deferred;
    size_t deferred_count;
    size_t deferred_capacity;
};

struct hrr_place {
    const struct hrr_numbered_allocation *allocation; /* NULL if none holds the address */
    uint64_t start;
    uint64_t offset;
};

/* A call's new allocations are added before it is shown, and its releases applied after. */
bool hrr_places_add(struct hrr_places *places, const struct hrr_meaning *meaning,
                    const struct hrr_call *call, struct hrr_error *error);
void hrr_places_release(struct hrr_places *places, const struct hrr_meaning *meaning,
                        const struct hrr_call *call);

/* The end of an allocation counts as its own, unless another starts there. */
struct hrr_place hrr_places_find(const struct hrr_places *places, uint64_t address);

/* The first offset from `start` on of such an address in `bytes`, aligned or not; else `size`. */
size_t hrr_places_scan(const struct hrr_places *places, const uint8_t *bytes, size_t size,
                       size_t start, uint64_t *address);

void hrr_places_free(struct hrr_places *places);
