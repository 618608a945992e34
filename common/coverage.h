/* How many of a changing set of ranges cover each address. A zeroed coverage is empty. */
#pragma once

#include "common/range_map.h"

#include <stdbool.h>

struct hrr_coverage {
    struct hrr_range_map pieces; /* each with its count */
};

/* Adds a range, or takes one out that was added. Both return false without memory. */
bool hrr_coverage_add(struct hrr_coverage *coverage, uint64_t start, uint64_t size);
bool hrr_coverage_remove(struct hrr_coverage *coverage, uint64_t start, uint64_t size);

/* Moves `*start` to the first address below `end` that nothing covers, and gives that gap's size.
 */
uint64_t hrr_coverage_next_gap(const struct hrr_coverage *coverage, uint64_t *start, uint64_t end);
