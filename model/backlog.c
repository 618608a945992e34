#include "model/backlog.h"

#include "common/array.h"

bool hrr_backlog_add(struct hrr_backlog *backlog, struct hrr_backlog_item *item)
{
    item->next = NULL;
    for (size_t i = 0; i < backlog->count; i++) {
        struct hrr_backlog_queue *queue = &backlog->queues[i];

        if (queue->last->ticket.queue == item->ticket.queue) {
            queue->last = queue->last->next = item;
            return true;
        }
    }
    if (!HRR_ARRAY_RESERVE(backlog->queues, backlog->capacity, backlog->count + 1))
        return false;
    backlog->queues[backlog->count++] = (struct hrr_backlog_queue){item, item};
    return true;
}

void *hrr_backlog_take(struct hrr_backlog *backlog, const struct hrr_streams *streams)
{
    struct hrr_backlog_queue *oldest = NULL;
    struct hrr_backlog_item *item;

    for (size_t i = 0; i < backlog->count; i++) {
        struct hrr_ticket ticket = backlog->queues[i].first->ticket;

        if ((!streams || hrr_streams_is_over(streams, ticket)) &&
            (!oldest || ticket.number < oldest->first->ticket.number))
            oldest = &backlog->queues[i];
    }
    if (!oldest)
        return NULL;
    item = oldest->first;
    oldest->first = item->next;
    if (!oldest->first)
        *oldest = backlog->queues[--backlog->count];
    return item;
}
