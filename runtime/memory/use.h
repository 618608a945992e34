/* What one call, or one node of a graph, has the GPU do with host memory. */
#pragma once

#include "runtime/call.h"
#include "runtime/memory/regions.h"

#include "runtime/lock.h"

struct hrr_transfer {
    struct hrr_box host;
    bool to_host;
    bool pageable;
    bool is_partial;  /* it may write only some of its box, so that is compared as a kernel's is */
    bool has_no_room; /* an upload that its destination cannot hold, so it should fail */
    /* For a download: the box that it reads, which is zeroed if that has no address. */
    struct hrr_box source;
    bool has_source_device;
    int source_device;
    uint64_t source_variable; /* if not 0, `source` counts from this variable's start */
};

struct hrr_transfers {
    struct hrr_transfer *items;
    size_t count;
    size_t capacity;
};

void hrr_transfers_add(struct hrr_transfers *transfers, const struct hrr_transfer *transfer);

struct hrr_use {
    struct hrr_transfers transfers;
    struct hrr_numbers pointers; /* that may lead to host regions, to read or write at will */
    bool pitched;
    bool may_outlast_call; /* a copy that does not block, though its function may */
};

/* Adds the copies or fill in a call's arguments. It takes `lock` to read `regions`. */
void hrr_use_add_copies(struct hrr_use *use, const struct hrr_capture_call *call,
                        const struct hrr_regions *regions, struct hrr_lock *lock);

/* Adds every address in a call's arguments as a pointer. */
void hrr_use_add_addresses(struct hrr_use *use, const struct hrr_capture_call *call,
                           const struct hrr_regions *regions);

/* For work that runs after its call: says so if it touches pageable memory that exists. */
void hrr_use_attach_deferred(const struct hrr_use *use, struct hrr_capture_call *call);

void hrr_use_add(struct hrr_use *use, const struct hrr_use *other);
bool hrr_use_is_empty(const struct hrr_use *use);
void hrr_use_free(struct hrr_use *use);
