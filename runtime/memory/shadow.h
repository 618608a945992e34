/*
 * Changes in host memory that the GPU reaches, found by comparing it with a copy. Page protection
 * would break read() and the program's SIGSEGV handler. A hash of each page could not tell a flag
 * from the results beside it.
 *
 * Bytes that a download is on its way to are passed over. Words in the changed bytes that point to
 * other host regions expose those.
 */
#pragma once

#include "runtime/memory/pending.h"

/* A region of up to this size is cheap to compare. */
#define HRR_SHADOW_SMALL (UINT64_C(64) << 10)

struct hrr_shadow_context {
    struct hrr_capture_call *call;
    struct hrr_regions *regions;
    const struct hrr_pending_list *downloads;
    uint64_t lull; /* numbers the times at which no kernel is running; 0 while one may be */
};

/* Gives a region a shadow of zeros, which is where replay starts too. False without memory. */
bool hrr_shadow_start_blank(struct hrr_region *region);

/* The same, and attaches all that the region holds. */
bool hrr_shadow_start(const struct hrr_shadow_context *context, struct hrr_region *region);

/* Whether no kernel has run since all of a region was compared, so that changes are the CPU's. */
bool hrr_shadow_is_settled(const struct hrr_shadow_context *context,
                           const struct hrr_region *region);

/* Whether a region can be read, and has changes that are not attached. */
bool hrr_shadow_is_stale(const struct hrr_shadow_context *context, const struct hrr_region *region);

/* Attaches what changed in `size` bytes at `start`, under a name that says who may have written. */
void hrr_shadow_take_writes(const struct hrr_shadow_context *context, struct hrr_region *region,
                            uint64_t start, uint64_t size);

/* Attaches what changed in a region that the GPU has finished with, and asks for a check. */
void hrr_shadow_take_results(const struct hrr_shadow_context *context, struct hrr_region *region);
