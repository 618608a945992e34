/*
 * Host regions that GPU work has reached before. A kernel may have kept the pointer, so any later
 * one may read or write them, though no call says so.
 */
#pragma once

#include "runtime/memory/shadow.h"

/* Their starts, with the one that was reached last at the end. A zeroed list is empty. */
struct hrr_kept {
    struct hrr_addresses starts;
};

/* The region must have a shadow. */
void hrr_kept_remember(struct hrr_kept *kept, const struct hrr_region *region);
void hrr_kept_forget(struct hrr_kept *kept, const struct hrr_region *region);

/* Before a kernel: attaches what it might read. */
void hrr_kept_take_writes(const struct hrr_kept *kept, const struct hrr_shadow_context *context);

/* Once no kernel is running: attaches what they might have written. */
void hrr_kept_take_results(const struct hrr_kept *kept, const struct hrr_shadow_context *context);

/* The last look at a region. Gives a caveat if kernels may have had a part in an unseen change. */
void hrr_kept_conclude(const struct hrr_shadow_context *context, const struct hrr_region *region);
