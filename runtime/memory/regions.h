/* The memory that the runtime knows, by address. A zeroed set is empty. It takes no lock. */
#pragma once

#include "common/range_map.h"
#include "model/api/box.h"

#include <stdatomic.h>

enum hrr_region_kind {
    HRR_REGION_DEVICE,
    HRR_REGION_HOST,       /* pinned or managed */
    HRR_REGION_REGISTERED, /* the program's own, which it may unmap or protect at any time */
};

struct hrr_region {
    uint64_t start;
    uint64_t size;
    uint64_t alias; /* its address on the device, if that differs; else 0 */
    enum hrr_region_kind kind;
    int device;
    bool release_waits; /* freeing it waits for its device */
    bool exposed;       /* its address went out as data, so any kernel may reach it */
    bool doubtful;      /* it may be gone, so it must be probed before it is read */
    /* Once GPU work could reach it: its bytes as the archive has them. */
    uint8_t *shadow;
    uint64_t settled_in; /* the lull in which all of that was last brought up to date, or 0 */
    size_t users;        /* queued pieces of work that reach it */
};

struct hrr_addresses {
    uint64_t *items;
    size_t count;
    size_t capacity;
};

struct hrr_regions {
    struct hrr_range_map device;
    struct hrr_range_map host; /* by start, and again by alias */
    struct hrr_addresses exposed;
    /* Bounds of all host regions so far, for a test that needs no lock. */
    _Atomic uint64_t host_low;
    _Atomic uint64_t host_span;
};

void hrr_addresses_add(struct hrr_addresses *addresses, uint64_t address);

/* Adds the words in `data` that may point into a host region. It needs no lock. */
void hrr_regions_scan(const struct hrr_regions *regions, const void *data, size_t size,
                      struct hrr_addresses *found);
void hrr_regions_scan_box(const struct hrr_regions *regions, const struct hrr_box *box,
                          struct hrr_addresses *found);

struct hrr_region *hrr_regions_host(const struct hrr_regions *regions, uint64_t address);
struct hrr_region *hrr_regions_any(const struct hrr_regions *regions, uint64_t address);

/* A region that is in the way of adding this range, or NULL. */
struct hrr_region *hrr_regions_overlap(const struct hrr_regions *regions, uint64_t start,
                                       uint64_t size);

/* Takes over a region from malloc, which overlaps no other. Without memory, it frees it. */
bool hrr_regions_add(struct hrr_regions *regions, struct hrr_region *region);

/* Hands a region back to the caller. */
void hrr_regions_remove(struct hrr_regions *regions, const struct hrr_region *region);

/* Marks the host region that holds `address`, if there is one. */
void hrr_regions_expose(struct hrr_regions *regions, uint64_t address);

/* The same for each word in a box. */
void hrr_regions_expose_from(struct hrr_regions *regions, const struct hrr_box *box);

/* The host's address for an address in a region or in its alias. */
uint64_t hrr_region_unalias(const struct hrr_region *region, uint64_t address);

void hrr_region_free(struct hrr_region *region);
