/* The memory that the runtime knows, and the pointers to it in data. It takes no lock. */
#pragma once

#include "model/allocations.h"

#include <stdatomic.h>

struct hrr_region {
    struct hrr_allocation memory;
    uint64_t serial;    /* tells it from a later one at its address */
    bool release_waits; /* freeing it waits for its device */
    bool exposed;       /* its address went out as data, so any kernel may reach it */
    bool announced;     /* the archive says so */
    bool doubtful;      /* it may be gone, so it must be probed before it is read */
    bool over_limit;    /* --watch-limit left it without a shadow */
    /* Once GPU work could reach it: its bytes as the archive has them. */
    uint8_t *shadow;
    struct hrr_hash *hashes; /* of its blocks, or NULL: see sieve.h */
    uint64_t compared_at;    /* the number of launches that its shadow is right for */
    uint64_t reached_by;     /* the serial of the last call that was given it */
};

/* A zeroed set is empty. */
struct hrr_regions {
    struct hrr_allocations table;
    uint64_t last_serial;
    struct hrr_numbers exposed; /* their starts */
    /* Bounds of all host regions so far, for a test that needs no lock. */
    _Atomic uint64_t host_low;
    _Atomic uint64_t host_span;
    _Atomic uint64_t widenings; /* how many times a region has been taken into those */
};

/* hrr_numbers_add(), which stops the recording if it fails. */
void hrr_addresses_add(struct hrr_numbers *addresses, uint64_t address);

/* Adds the words in `data` that may point into a host region. It needs no lock. */
void hrr_regions_scan(const struct hrr_regions *regions, const void *data, size_t size,
                      struct hrr_numbers *found);
void hrr_regions_scan_box(const struct hrr_regions *regions, const struct hrr_box *box,
                          struct hrr_numbers *found);

static inline struct hrr_region *hrr_regions_any(const struct hrr_regions *regions,
                                                 uint64_t address)
{
    return (struct hrr_region *)hrr_allocations_at(&regions->table, address);
}

static inline struct hrr_region *hrr_regions_host(const struct hrr_regions *regions,
                                                  uint64_t address)
{
    struct hrr_region *region = hrr_regions_any(regions, address);

    return region && region->memory.host ? region : NULL;
}

/* Finds the host regions that a word in data may be meant to point to, and returns how many. */
size_t hrr_regions_meant_by(const struct hrr_regions *regions, uint64_t word,
                            struct hrr_region *found[static 2]);

/* Takes over a region from malloc, which overlaps no other. Without memory, it frees it. */
bool hrr_regions_add(struct hrr_regions *regions, struct hrr_region *region);

/* Hands a region back to the caller. */
void hrr_regions_remove(struct hrr_regions *regions, const struct hrr_region *region);

/*
 * Marks the host region that holds `address`, if there is one. The first `launches` launches cannot
 * have had that pointer.
 */
void hrr_regions_expose(struct hrr_regions *regions, uint64_t address, uint64_t launches);

/* The same for each word in a box. */
void hrr_regions_expose_from(struct hrr_regions *regions, const struct hrr_box *box,
                             uint64_t launches);

void hrr_region_free(struct hrr_region *region);
