/*
 * Steers the addresses that ROCm takes from mmap.
 *
 * We hold the recorded ranges from before the runtime is loaded. When a thread has a wish, the
 * mmap that fits it is lent that part of them, and munmap gives it back. Any thread may call these.
 */
#pragma once

#include "common/range_map.h"

/* Holds what it can of these ranges. Returns whether that was all. */
bool hrr_areas_hold(const struct hrr_range_map *extents);

/* Whether the pages can be lent. It holds them first, if nothing has them. */
bool hrr_areas_are_free(uint64_t start, uint64_t size);

/* The alignment that the thunk gives a reservation of this size. */
uint64_t hrr_areas_alignment(uint64_t size);

/* Whole pages for this thread's next reservation of that size. Managed memory's is writable. */
void hrr_areas_wish(uint64_t start, uint64_t size, bool is_writable);
void hrr_areas_end_wish(void);
