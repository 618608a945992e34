/* --check-memory: gives the software GPU the exact bounds of the program's allocations. */
#pragma once

#include "common/memory_check.h"
#include "playback/engine/memory/memory.h"

/* An allocation has been made or released. False without memory. */
bool hrr_bounds_change(const struct hrr_memory_check *check,
                       const struct hrr_allocation_origin *allocation, bool is_live);

/* Makes the changes that had to wait for running kernels, if those have finished. */
bool hrr_bounds_settle(const struct hrr_memory_check *check);

/* The call that made the allocation which a fault names by its tag. */
void hrr_bounds_read_tag(uint64_t tag, uint64_t *index, const char **api);
