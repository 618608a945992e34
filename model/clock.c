#include "model/clock.h"

#include "common/array.h"

#include <stdlib.h>
#include <string.h>

/* Where the ticket of `queue` is, or belongs. */
static size_t place_of(const struct hrr_clock *clock, uint64_t queue)
{
    size_t low = 0;

    for (size_t high = clock->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (clock->tickets[middle].queue < queue)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool hrr_clock_covers(const struct hrr_clock *clock, struct hrr_ticket ticket)
{
    size_t place = place_of(clock, ticket.queue);

    return place < clock->count && clock->tickets[place].queue == ticket.queue &&
           clock->tickets[place].number >= ticket.number;
}

bool hrr_clock_add(struct hrr_clock *clock, struct hrr_ticket ticket)
{
    size_t place = place_of(clock, ticket.queue);

    if (place == clock->count || clock->tickets[place].queue != ticket.queue) {
        if (!HRR_ARRAY_RESERVE(clock->tickets, clock->capacity, clock->count + 1))
            return false;
        memmove(&clock->tickets[place + 1], &clock->tickets[place],
                (clock->count++ - place) * sizeof ticket);
    } else if (clock->tickets[place].number > ticket.number) {
        return true;
    }
    clock->tickets[place] = ticket;
    return true;
}

bool hrr_clock_join(struct hrr_clock *clock, const struct hrr_clock *other)
{
    for (size_t i = 0; i < other->count; i++) {
        if (!hrr_clock_add(clock, other->tickets[i]))
            return false;
    }
    return true;
}

void hrr_clock_free(struct hrr_clock *clock)
{
    free(clock->tickets);
    *clock = (struct hrr_clock){0};
}
