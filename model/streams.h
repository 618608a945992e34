/*
 * The order that streams and events put on queued work, and so which work a wait shows to be over.
 * An owner may leave calls out while it cares for no queued work. A zeroed set is empty.
 */
#pragma once

#include "common/map.h"
#include "model/operation.h"

struct hrr_streams {
    struct hrr_map queues;       /* by hrr_stream_key() */
    struct hrr_map devices;      /* by ordinal */
    struct hrr_map events;       /* their clocks, by handle */
    struct hrr_numbers finished; /* by queue, less one: the last of its tickets that is over */
    uint64_t last_ticket;
    uint64_t overtaken_queue; /* of blocking calls that overlapped other work; 0 until needed */
};

/* Tells apart the streams that share a handle: each device's legacy one, and each thread's own. */
uint64_t hrr_stream_key(const struct hrr_operation *operation);

/* For an operation that is not captured. Both return false without memory. */
bool hrr_streams_enter(struct hrr_streams *streams, struct hrr_operation *operation);
bool hrr_streams_leave(struct hrr_streams *streams, struct hrr_operation *operation);

/* Whether a call has shown the program that this work is over. */
static inline bool hrr_streams_is_over(const struct hrr_streams *streams, struct hrr_ticket ticket)
{
    return ticket.queue && streams->finished.items[ticket.queue - 1] >= ticket.number;
}

/* Drops the tickets that are over. */
void hrr_streams_prune(const struct hrr_streams *streams, struct hrr_clock *clock);

void hrr_streams_free(struct hrr_streams *streams);
