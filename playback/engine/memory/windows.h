/*
 * Lasting stand-ins for the program's own memory: what it registered, and what graphs and queued
 * copies touch after their calls. One recorded range always gets the same bytes, and neighbours
 * almost always share a window, so one copy can feed another. Untouched pages cost nothing.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct hrr_windows {
    struct hrr_window *items;
    size_t count;
    size_t capacity;
};

/* NULL if there is no room, or the range is beyond any process's memory. */
uint8_t *hrr_windows_get(struct hrr_windows *windows, uint64_t recorded, uint64_t size);
