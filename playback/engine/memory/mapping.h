/* One piece of device memory, mapped where placed allocations need it. It takes no lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An allocation that is, or is to be, in a mapping. */
struct hrr_placed {
    uint64_t address;
    uint64_t size;
    int device;
    bool ordered; /* it is made or ended in the order of `stream` */
    void *stream;
};

/* Memory that was freed in a stream's order. Whoever gets it next waits for the event. */
struct hrr_ordered_release {
    uint64_t address;
    uint64_t size;
    void *event;
};

struct hrr_mapping {
    uint64_t start;
    uint64_t size;
    void *physical;
    int device;
    size_t users;
    size_t announced; /* releases that are under way */
    bool pooled;      /* it outlives its users, as a pool's memory does */
    bool open;        /* to every peer that can reach its device */
    struct hrr_ordered_release *releases;
    size_t release_count;
    size_t release_capacity;
};

/* Whether the runtime can map single pages. */
bool hrr_mapping_fits_pages(void);

/* Maps it inside a reservation. `readers` has a bit for each peer that may reach it. */
bool hrr_mapping_map(struct hrr_mapping *mapping, uint64_t readers, int device_count);
void hrr_mapping_unmap(struct hrr_mapping *mapping);

bool hrr_mapping_allow(const struct hrr_mapping *mapping, int device, bool allowed);

/* Allows its own device, the `readers`, and if it is open, every peer. */
bool hrr_mapping_allow_all(const struct hrr_mapping *mapping, uint64_t readers, int device_count);

void hrr_mapping_release_in_order(struct hrr_mapping *mapping, const struct hrr_placed *memory);

/* Makes the new owner of some memory wait for those who released it in order. */
void hrr_mapping_follow_releases(struct hrr_mapping *mapping, const struct hrr_placed *memory);
