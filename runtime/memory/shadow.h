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

struct hrr_shadow_context {
    struct hrr_capture_call *call;
    struct hrr_regions *regions;
    const struct hrr_pending_list *downloads;
};

/* Gives a region a shadow of zeros, which is where replay starts too. False without memory. */
bool hrr_shadow_start_blank(struct hrr_region *region);

/* The same, and attaches all that the region holds. */
bool hrr_shadow_start(const struct hrr_shadow_context *context, struct hrr_region *region);

/* Attaches what changed in `size` bytes at `start`: as the CPU's, or as uncertain while in use. */
void hrr_shadow_take_writes(const struct hrr_shadow_context *context, struct hrr_region *region,
                            uint64_t start, uint64_t size);

/* Attaches what changed in a region that the GPU has finished with, and asks for a check. */
void hrr_shadow_take_results(const struct hrr_shadow_context *context, struct hrr_region *region);
