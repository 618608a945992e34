/*
 * Narrows down where a large region may differ from its shadow. Comparing is bound by the speed of
 * memory, so it keeps a hash of each block of the shadow, which halves what is read, and shares the
 * work with a second thread. It takes no lock.
 */
#pragma once

#include "runtime/memory/regions.h"

/* Looks at all of a region that has a shadow. */
void hrr_sieve_sift(struct hrr_region *region);

/*
 * Moves `*start` on to the next stretch in which that may have found a change, and returns its
 * size, or 0 at the end. A region that is not sifted is one stretch.
 */
uint64_t hrr_sieve_next(const struct hrr_region *region, uint64_t *start);

/* Whoever changes bytes of the shadow calls this with their addresses in the region. */
void hrr_sieve_forget(struct hrr_region *region, uint64_t start, uint64_t size);
