#include "model/streams.h"

#include "model/api/hip_flags.h"

#include <stdlib.h>

struct device_queues {
    struct hrr_clock all;
    struct hrr_clock legacy;
    struct hrr_clock
        blocking; /* of the streams that wait for the legacy one, as it does for them */
};

struct stream_queue {
    uint64_t number;
    uint64_t last_ticket;
    struct device_queues *device;
    uint64_t context; /* the execution context that made it, or 0 */
    bool is_legacy;
    bool is_blocking;
    struct hrr_clock clock;
};

uint64_t hrr_stream_key(const struct hrr_operation *operation)
{
    uint64_t thread = operation->stream ? operation->caller->id + UINT64_C(1) : 0;

    /* No handle, being a pointer, has the top bit. */
    return operation->stream > HRR_STREAM_PER_THREAD
               ? operation->stream
               : UINT64_C(1) << 63 | thread << 16 | (uint16_t)operation->device;
}

static struct device_queues *device_of(struct hrr_streams *streams, int ordinal)
{
    return hrr_map_object(&streams->devices, (uint64_t)ordinal, sizeof(struct device_queues));
}

static struct stream_queue *queue_of(struct hrr_streams *streams,
                                     const struct hrr_operation *operation)
{
    struct stream_queue *queue =
        hrr_map_object(&streams->queues, hrr_stream_key(operation), sizeof *queue);

    if (!queue || queue->number)
        return queue;
    queue->device = device_of(streams, operation->device);
    if (!queue->device || !hrr_numbers_add(&streams->finished, 0))
        return NULL;
    queue->number = streams->finished.count;
    queue->is_legacy = operation->stream == 0;
    queue->is_blocking = operation->stream == HRR_STREAM_PER_THREAD;
    return queue;
}

void hrr_streams_prune(const struct hrr_streams *streams, struct hrr_clock *clock)
{
    size_t count = 0;

    for (size_t i = 0; i < clock->count; i++) {
        if (!hrr_streams_is_over(streams, clock->tickets[i]))
            clock->tickets[count++] = clock->tickets[i];
    }
    clock->count = count;
}

static bool join(const struct hrr_streams *streams, struct hrr_clock *clock,
                 struct hrr_clock *other)
{
    hrr_streams_prune(streams, other);
    return hrr_clock_join(clock, other);
}

static void forget_stream(struct hrr_streams *streams, uint64_t handle)
{
    struct stream_queue *queue = hrr_map_get(&streams->queues, handle);

    if (queue)
        hrr_clock_free(&queue->clock);
    hrr_map_remove(&streams->queues, handle);
    free(queue);
}

static void forget_event(struct hrr_streams *streams, uint64_t handle)
{
    struct hrr_clock *clock = hrr_map_get(&streams->events, handle);

    if (clock)
        hrr_clock_free(clock);
    hrr_map_remove(&streams->events, handle);
    free(clock);
}

/* Joins the clock of each of a context's streams to the operation's, or else the other way. */
static bool join_context(struct hrr_streams *streams, struct hrr_operation *operation,
                         bool into_streams)
{
    struct hrr_clock *follows = &operation->order.follows;

    for (const struct hrr_map_entry *entry = NULL;
         (entry = hrr_map_next(&streams->queues, entry));) {
        struct stream_queue *queue = entry->pointer;

        if (queue->context == operation->context &&
            !(into_streams ? join(streams, &queue->clock, follows)
                           : join(streams, follows, &queue->clock)))
            return false;
    }
    return true;
}

static bool follow_stream(struct hrr_streams *streams, struct hrr_operation *operation)
{
    struct stream_queue *queue = queue_of(streams, operation);
    struct hrr_clock *follows = &operation->order.follows;
    bool adds_work = operation->meaning.effect != HRR_EFFECT_WAIT_STREAM;

    return queue && join(streams, follows, &queue->clock) &&
           (!queue->is_legacy || join(streams, follows, &queue->device->blocking)) &&
           (!queue->is_blocking || !adds_work || join(streams, follows, &queue->device->legacy));
}

bool hrr_streams_enter(struct hrr_streams *streams, struct hrr_operation *operation)
{
    struct device_queues *device;
    struct hrr_clock *event;

    switch (operation->meaning.effect) {
    /* Now, since another thread may be given the same handle before this call has returned. */
    case HRR_EFFECT_DESTROY_STREAM:
        forget_stream(streams, operation->stream);
        return true;
    case HRR_EFFECT_DESTROY_EVENT:
        forget_event(streams, operation->event);
        return true;
    case HRR_EFFECT_WAIT_EVENT:
    case HRR_EFFECT_STREAM_WAIT_EVENT:
        event = hrr_map_get(&streams->events, operation->event);
        return !event || join(streams, &operation->order.follows, event);
    case HRR_EFFECT_WAIT_DEVICE:
    case HRR_EFFECT_RESET_DEVICE:
    case HRR_EFFECT_RELEASE:
        device = device_of(streams, operation->memory_device);
        return device && join(streams, &operation->order.follows, &device->all);
    case HRR_EFFECT_COPY:
        /* The runtime queues a download on the legacy stream of the device that has its source. */
        device = operation->memory_device == operation->device
                     ? NULL
                     : hrr_map_get(&streams->devices, (uint64_t)operation->memory_device);
        return follow_stream(streams, operation) &&
               (!device || join(streams, &operation->order.follows, &device->legacy));
    case HRR_EFFECT_WAIT_STREAM:
    case HRR_EFFECT_RECORD_EVENT:
        return operation->context ? join_context(streams, operation, false)
                                  : follow_stream(streams, operation);
    default:
        return !hrr_operation_is_work(operation) || follow_stream(streams, operation);
    }
}

/*
 * A call that blocks says nothing of work that another thread queued on its stream meanwhile. A
 * later ticket of that queue would, so it gets one of a queue that holds only such calls.
 */
static bool give_ticket(struct hrr_streams *streams, struct stream_queue *queue,
                        struct hrr_operation *operation)
{
    struct hrr_ticket last = {queue->number, queue->last_ticket};
    struct hrr_order *order = &operation->order;

    order->ticket = (struct hrr_ticket){queue->number, ++streams->last_ticket};
    if (!operation->waits || hrr_streams_is_over(streams, last) ||
        hrr_clock_covers(&order->follows, last)) {
        queue->last_ticket = order->ticket.number;
    } else if (streams->overtaken_queue) {
        order->ticket.queue = streams->overtaken_queue;
    } else if (hrr_numbers_add(&streams->finished, 0)) {
        order->ticket.queue = streams->overtaken_queue = streams->finished.count;
    } else {
        return false;
    }
    return hrr_clock_add(&order->follows, order->ticket);
}

/* The stream's later work stands behind the operation. */
static bool enqueue(struct hrr_streams *streams, struct hrr_operation *operation)
{
    struct stream_queue *queue = queue_of(streams, operation);
    struct hrr_order *order = &operation->order;

    if (!queue)
        return false;
    /* Not before the return: a wait that entered earlier may have been ahead of this work. */
    if (hrr_operation_is_work(operation) && !give_ticket(streams, queue, operation))
        return false;
    return join(streams, &queue->clock, &order->follows) &&
           join(streams, &queue->device->all, &order->follows) &&
           (!queue->is_legacy || join(streams, &queue->device->legacy, &order->follows)) &&
           (!queue->is_blocking || join(streams, &queue->device->blocking, &order->follows));
}

static bool record_event(struct hrr_streams *streams, struct hrr_operation *operation)
{
    struct hrr_clock *event = hrr_map_object(&streams->events, operation->event, sizeof *event);

    if (event)
        event->count = 0;
    return event && join(streams, event, &operation->order.follows);
}

static bool create_stream(struct hrr_streams *streams, const struct hrr_operation *operation)
{
    struct stream_queue *queue;

    forget_stream(streams, operation->stream);
    queue = queue_of(streams, operation);
    if (!queue)
        return false;
    queue->is_blocking = !(operation->flags & HRR_FLAG_STREAM_NON_BLOCKING);
    queue->context = operation->context;
    return true;
}

bool hrr_streams_leave(struct hrr_streams *streams, struct hrr_operation *operation)
{
    const struct hrr_clock *follows = &operation->order.follows;
    unsigned effect = operation->meaning.effect;
    bool marks = hrr_operation_is_work(operation) || effect == HRR_EFFECT_RECORD_EVENT;

    if (operation->failed)
        return true;
    if (effect == HRR_EFFECT_CREATE_STREAM)
        return create_stream(streams, operation);
    if (operation->context && effect == HRR_EFFECT_STREAM_WAIT_EVENT)
        return join_context(streams, operation, true);
    if (!operation->context && (marks || effect == HRR_EFFECT_STREAM_WAIT_EVENT) &&
        !enqueue(streams, operation))
        return false;
    if (marks && operation->event && !record_event(streams, operation))
        return false;
    if (!operation->waits && effect != HRR_EFFECT_RESET_DEVICE)
        return true;
    for (size_t i = 0; i < follows->count; i++) {
        if (!hrr_streams_is_over(streams, follows->tickets[i]))
            streams->finished.items[follows->tickets[i].queue - 1] = follows->tickets[i].number;
    }
    return true;
}

void hrr_streams_free(struct hrr_streams *streams)
{
    const struct hrr_map_entry *entry;

    for (entry = NULL; (entry = hrr_map_next(&streams->queues, entry));) {
        hrr_clock_free(&((struct stream_queue *)entry->pointer)->clock);
        free(entry->pointer);
    }
    for (entry = NULL; (entry = hrr_map_next(&streams->events, entry));) {
        hrr_clock_free(entry->pointer);
        free(entry->pointer);
    }
    for (entry = NULL; (entry = hrr_map_next(&streams->devices, entry));) {
        struct device_queues *device = entry->pointer;

        hrr_clock_free(&device->all);
        hrr_clock_free(&device->legacy);
        hrr_clock_free(&device->blocking);
        free(device);
    }
    hrr_map_free(&streams->queues);
    hrr_map_free(&streams->events);
    hrr_map_free(&streams->devices);
    free(streams->finished.items);
}
