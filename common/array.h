/* Arrays that are a pointer from malloc, a count and a capacity. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define HRR_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/*
 * Makes room for `needed` items, and zeroes the new ones. Without memory it returns false and
 * changes nothing.
 *
 *     if (!HRR_ARRAY_RESERVE(list->items, list->capacity, list->count + 1))
 *         return hrr_fail_memory(error);
 */
#define HRR_ARRAY_RESERVE(items, capacity, needed)                                                 \
    hrr_array_reserve((void *)&(items), &(capacity), (needed), sizeof(__typeof__(*(items))))

__attribute__((warn_unused_result)) bool hrr_array_reserve(void *address_of_items, size_t *capacity,
                                                           size_t needed, size_t item_size);
