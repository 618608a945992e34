/*
 * Changes in host memory that GPU work reaches, found by comparing it with a copy. Who made a
 * change is left for replay to work out. Page protection would break read() and the program's
 * SIGSEGV handler, and on hardware it stops the process's queues. It takes no lock.
 *
 * Bytes that a download is on its way to are passed over. Words in the changed bytes that point to
 * other host regions expose those.
 */
#pragma once

#include "common/coverage.h"
#include "runtime/call.h"
#include "runtime/memory/regions.h"

/* A zeroed one watches nothing. */
struct hrr_shadows {
    struct hrr_regions regions;
    struct hrr_range_map watched; /* the regions that have shadows */
    uint64_t watched_bytes;
    struct hrr_coverage downloads;
    uint64_t launches; /* that were made while there was something to watch */
    uint64_t calls;    /* the same, with other calls that were given host memory */
    uint64_t idle_at;  /* that number when all their work was last known to be over */
    uint64_t launches_at_idle;
    bool has_watched;
    bool has_warned;
};

/* On entry: attaches what has changed where the pointers lead, and for a launch, its number. */
void hrr_shadows_before_work(struct hrr_shadows *shadows, struct hrr_capture_call *call,
                             const struct hrr_numbers *pointers, bool is_launch);

/* On entry: the same for a part of a region that has a shadow. */
void hrr_shadows_take_part(struct hrr_shadows *shadows, struct hrr_capture_call *call,
                           struct hrr_region *region, uint64_t start, uint64_t size);

/* On the return of a launch: exposed regions with no shadow came to exist within it. */
void hrr_shadows_adopt(struct hrr_shadows *shadows, struct hrr_capture_call *call);

/* On the return of a wait: attaches every change, and asks for a check. */
void hrr_shadows_after_wait(struct hrr_shadows *shadows, struct hrr_capture_call *call);

/* Takes over a region from malloc. It replaces those that it overlaps. */
void hrr_shadows_add(struct hrr_shadows *shadows, struct hrr_region *region);

/* Takes a region out, and hands it to the caller. */
void hrr_shadows_remove(struct hrr_shadows *shadows, struct hrr_region *region);

/*
 * Finds the next run of whole words in which `bytes` differs from `copy`, from `*offset` on, and
 * returns its size. Fewer than `gap` equal bytes do not end a run.
 */
size_t hrr_next_difference(const uint8_t *bytes, const uint8_t *copy, size_t size, size_t gap,
                           size_t *offset);
