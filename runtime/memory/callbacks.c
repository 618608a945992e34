#include "runtime/memory/callbacks.h"

#include "archive/writer.h"
#include "model/api/slot.h"
#include "runtime/memory/boxes.h"
#include "runtime/session.h"

#include <stdlib.h>

enum {
    GAP = 8,
};

struct hrr_callback {
    struct hrr_observer *_Atomic observer; /* the runtime's thread reads it to find the lock */
    struct hrr_callback *older;
    void (*function)(void);
    void *argument;
    uint64_t number;
    struct hrr_ticket ticket;
    unsigned owners;                /* the call that queues it, and the stream that runs it */
    struct hrr_transfers transfers; /* the downloads before it, and the uploads behind it */
    /* While it runs. */
    struct hrr_encoder note;
    struct hrr_map copies; /* of the watched regions, by serial */
};

static void add_box(struct hrr_callback *callback, struct hrr_attachment attachment,
                    const void *bytes)
{
    if (hrr_box_store(&attachment, bytes))
        hrr_attachment_write(hrr_put_key(&callback->note, hrr_attachment_name(attachment.kind)),
                             &attachment);
}

static void add_transfers(struct hrr_callback *callback, bool has_run)
{
    for (size_t i = 0; i < callback->transfers.count; i++) {
        const struct hrr_transfer *transfer = &callback->transfers.items[i];
        struct hrr_attachment box = hrr_download_describe(transfer, &transfer->host);
        if (has_run)
            box = (struct hrr_attachment){HRR_ATTACHED_UPLOAD, .box = transfer->host};
        if ((!has_run && !transfer->to_host) || !hrr_box_is_readable(&box.box))
            continue;
        add_box(callback, box, hrr_memory_at(box.box.start));
        if (!transfer->to_host)
            hrr_regions_expose_from(&callback->observer->shadows.regions, &box.box,
                                    callback->observer->shadows.launches);
    }
}

static bool can_read(const struct hrr_region *region)
{
    struct hrr_box whole = hrr_box_linear(region->memory.start, region->memory.size);
    return !region->doubtful || hrr_box_is_readable(&whole);
}

static void before_running(struct hrr_callback *callback)
{
    const struct hrr_range_map *watched = &callback->observer->shadows.watched;
    hrr_observer_lock(callback->observer);
    add_transfers(callback, false);
    for (const struct hrr_range *range = NULL; (range = hrr_range_map_next(watched, range));) {
        const struct hrr_region *region = range->pointer;
        if (!can_read(region))
            continue;
        void *copy = malloc(range->size);
        if (copy && hrr_map_put(&callback->copies, region->serial, copy)) {
            memcpy(copy, hrr_memory_at(range->start), range->size);
        } else {
            free(copy);
            hrr_capture_out_of_memory();
        }
    }
    hrr_observer_unlock(callback->observer);
}

static void add_changes(struct hrr_callback *callback, const struct hrr_region *region)
{
    const uint8_t *copy = hrr_map_get(&callback->copies, region->serial);
    const uint8_t *bytes = hrr_memory_at(region->memory.start);
    if (!copy || !can_read(region))
        return;
    for (size_t offset = 0, size;
         (size = hrr_next_difference(bytes, copy, region->memory.size, GAP, &offset));
         offset += size) {
        struct hrr_box run = hrr_box_linear(region->memory.start + offset, size);
        add_box(callback, (struct hrr_attachment){HRR_ATTACHED_HOST_CHANGE, .box = run},
                copy + offset);
        add_box(callback, (struct hrr_attachment){HRR_ATTACHED_UPLOAD, .box = run}, bytes + offset);
    }
}

static void let_go(struct hrr_callback *callback)
{
    if (--callback->owners > 0)
        return;
    free(callback->transfers.items);
    free(callback);
}

static void unlist(struct hrr_callback *callback)
{
    struct hrr_callback **link = &callback->observer->callbacks;
    while (*link != callback)
        link = &(*link)->older;
    *link = callback->older;
    let_go(callback);
}

static void after_running(struct hrr_callback *callback)
{
    struct hrr_observer *observer = callback->observer;
    const struct hrr_range_map *watched = &observer->shadows.watched;
    hrr_observer_lock(observer);
    for (const struct hrr_range *range = NULL; (range = hrr_range_map_next(watched, range));)
        add_changes(callback, range->pointer);
    add_transfers(callback, true);
    if (callback->note.size) {
        hrr_put_unsigned(hrr_put_key(&callback->note, "id"), callback->number);
        hrr_writer_note(hrr_capture_writer(), hrr_attachment_name(HRR_ATTACHED_CALLBACK),
                        &callback->note);
    }
    hrr_map_free_objects(&callback->copies);
    unlist(callback);
    hrr_observer_unlock(observer);
}

static void run_host_function(void *context)
{
    struct hrr_callback *callback = context;
    before_running(callback);
    ((void (*)(void *))callback->function)(callback->argument);
    after_running(callback);
}

static void run_stream_callback(void *stream, int status, void *context)
{
    struct hrr_callback *callback = context;
    before_running(callback);
    ((void (*)(void *, int, void *))callback->function)(stream, status, callback->argument);
    after_running(callback);
}

/* Each download goes to the first callback that stands behind it. */
static void take_downloads(struct hrr_callback *callback, const struct hrr_clock *follows)
{
    const struct hrr_backlog *backlog = &callback->observer->transfers.backlog;
    for (size_t i = 0; i < backlog->count; i++) {
        for (struct hrr_backlog_item *item = backlog->queues[i].first;
             item && hrr_clock_covers(follows, item->ticket); item = item->next) {
            struct hrr_pending_transfer *pending = (struct hrr_pending_transfer *)item;
            if (pending->transfer.to_host && !pending->transfer.pageable &&
                !pending->is_seen_by_callback)
                hrr_transfers_add(&callback->transfers, &pending->transfer);
            pending->is_seen_by_callback = true;
        }
    }
}

static void *parameter_of_shape(const struct hrr_capture_call *call, enum hrr_shape shape)
{
    const struct hrr_type *parameters = call->signature->arguments;
    size_t i = 0;
    while (parameters->fields[i].type->shape != shape)
        i++;
    return hrr_slot_of(parameters, call->arguments, &parameters->fields[i]).memory;
}

void hrr_callbacks_wrap(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    void (**function)(void) = parameter_of_shape(call, HRR_SHAPE_CALLBACK);
    void **argument = parameter_of_shape(call, HRR_SHAPE_OPAQUE);
    if (!*function || !atomic_load(&observer->shadows.regions.host_span))
        return;
    struct hrr_callback *callback = malloc(sizeof *callback);
    if (!callback) {
        hrr_capture_out_of_memory();
        return;
    }
    *callback = (struct hrr_callback){
        .older = observer->callbacks,
        .function = *function,
        .argument = *argument,
        .number = ++observer->last_callback,
        .owners = 2,
    };
    callback->observer = observer;
    observer->callbacks = call->observation->callback = callback;
    take_downloads(callback, &call->observation->operation.order.follows);
    hrr_attach(call, &(struct hrr_attachment){HRR_ATTACHED_CALLBACK, .number = callback->number});
    *argument = callback;
    *function = call->function->base == HRR_API_hipStreamAddCallback
                    ? (void (*)(void))run_stream_callback
                    : (void (*)(void))run_host_function;
}

void hrr_callbacks_queue(const struct hrr_capture_observation *observation)
{
    struct hrr_callback *callback = observation->callback;
    if (!callback)
        return;
    callback->ticket = observation->operation.order.ticket;
    if (observation->operation.failed && callback->owners == 2)
        unlist(callback);
    let_go(callback);
}

bool hrr_callbacks_take_upload(struct hrr_observer *observer, const struct hrr_capture_call *call,
                               const struct hrr_transfer *upload)
{
    const struct hrr_clock *follows = &call->observation->operation.order.follows;
    struct hrr_callback *callback = observer->callbacks;
    while (callback && !hrr_clock_covers(follows, callback->ticket))
        callback = callback->older;
    if (callback)
        hrr_transfers_add(&callback->transfers, upload);
    return callback != NULL;
}
