/* Vector clocks: which queued work a point in a stream, an event or a wait stands behind. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names one piece of queued work. */
struct hrr_ticket {
    uint64_t queue;  /* the stream's number, from 1, which unlike its handle is never reused */
    uint64_t number; /* counts up over all streams, from 1 */
};

/* The latest ticket of each stream, in the order of the streams. A zeroed clock is empty. */
struct hrr_clock {
    struct hrr_ticket *tickets;
    size_t count, capacity;
};

bool hrr_clock_covers(const struct hrr_clock *clock, struct hrr_ticket ticket);

/* False without memory. */
bool hrr_clock_add(struct hrr_clock *clock, struct hrr_ticket ticket);
bool hrr_clock_join(struct hrr_clock *clock, const struct hrr_clock *other);

void hrr_clock_free(struct hrr_clock *clock);
