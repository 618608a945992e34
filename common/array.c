#include "common/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 8
};

bool hrr_array_reserve(void *address_of_items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t grown = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    char *items;

    if (needed <= *capacity)
        return true;
    if (grown < needed)
        grown = needed;
    if (grown > PTRDIFF_MAX / item_size)
        return false;
    /* The caller's pointer has another type, so it is copied as bytes. */
    memcpy((void *)&items, address_of_items, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items)
        return false;
    memset(items + *capacity * item_size, 0, (grown - *capacity) * item_size);
    memcpy(address_of_items, (void *)&items, sizeof items);
    *capacity = grown;
    return true;
}
