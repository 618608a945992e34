/*
 * Things that wait for queued work to be over. A program may queue thousands of copies and then
 * wait for each in turn, so a wait costs only what it ends. A zeroed backlog is empty.
 */
#pragma once

#include "model/streams.h"

/* The first member of whatever waits. */
struct hrr_backlog_item {
    struct hrr_ticket ticket;
    struct hrr_backlog_item *next;
};

struct hrr_backlog {
    struct hrr_backlog_queue {
        struct hrr_backlog_item *first, *last;
    } * queues; /* one for each stream that has items */
    size_t count, capacity;
};

/* It goes behind the other items of its stream. False without memory. */
bool hrr_backlog_add(struct hrr_backlog *backlog, struct hrr_backlog_item *item);

/* Takes out the oldest item whose work is over, or with no `streams`, any. NULL if there is none.
 */
void *hrr_backlog_take(struct hrr_backlog *backlog, const struct hrr_streams *streams);
