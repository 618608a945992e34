#include "runtime/memory/work.h"

#include "archive/writer.h"
#include "runtime/memory/boxes.h"
#include "runtime/memory/callbacks.h"
#include "runtime/memory/graphs.h"
#include "runtime/session.h"
#include "runtime/thread.h"

#include <stdlib.h>

#define LEGACY_POINTERS 16

/* The calling thread's next launch. */
static HRR_THREAD_LOCAL struct {
    uint64_t pointers[LEGACY_POINTERS];
    size_t count;
    uint32_t last_half; /* the argument before this one, if it had four bytes */
} launch;

void hrr_observe_configuration(const struct hrr_capture_call *call)
{
    hrr_caller_configure(hrr_this_caller(), call->signature, call->arguments);
    launch.count = 0;
}

static void expose(struct hrr_observer *observer, const uint64_t *pointers, size_t count)
{
    hrr_observer_lock(observer);
    for (size_t i = 0; i < count; i++)
        hrr_regions_expose(&observer->shadows.regions, pointers[i], observer->shadows.launches);
    hrr_observer_unlock(observer);
}

static void note_pointer(struct hrr_observer *observer, struct hrr_capture_call *call,
                         uint64_t start)
{
    if (call->function->effect != HRR_EFFECT_SET_ARGUMENT) {
        if (hrr_observation_of(call))
            hrr_addresses_add(&call->observation->use.pointers, start);
    } else if (launch.count < LEGACY_POINTERS) {
        launch.pointers[launch.count++] = start;
    } else {
        expose(observer, &start, 1);
    }
}

static void note_word(struct hrr_observer *observer, struct hrr_capture_call *call, uint64_t word)
{
    struct hrr_region *meant[2];
    uint64_t starts[2];
    hrr_lock(&observer->lock);
    size_t count = hrr_regions_meant_by(&observer->shadows.regions, word, meant);
    for (size_t i = 0; i < count; i++)
        starts[i] = meant[i]->memory.start;
    hrr_unlock(&observer->lock);
    for (size_t i = 0; i < count; i++)
        note_pointer(observer, call, starts[i]);
}

void hrr_observe_argument(struct hrr_observer *observer, struct hrr_capture_call *call,
                          const void *data, size_t size)
{
    struct hrr_numbers found = {0};
    if (size == sizeof(uint32_t)) {
        /* It may be half of an address, in either order. */
        uint32_t halves[3] = {launch.last_half, 0, launch.last_half};
        memcpy(&halves[1], data, size);
        launch.last_half = halves[1];
        hrr_regions_scan(&observer->shadows.regions, halves, sizeof halves, &found);
    } else {
        hrr_regions_scan(&observer->shadows.regions, data, size, &found);
    }
    for (size_t i = 0; i < found.count; i++)
        note_word(observer, call, found.items[i]);
    free(found.items);
}

static void describe(struct hrr_observer *observer, const struct hrr_capture_call *call)
{
    struct hrr_use *use = &call->observation->use;
    const struct hrr_regions *regions = &observer->shadows.regions;
    switch (call->function->effect) {
    case HRR_EFFECT_LAUNCH:
        for (; launch.count && call->function->traits & HRR_TRAIT_CONFIGURED; launch.count--)
            hrr_addresses_add(&use->pointers, launch.pointers[launch.count - 1]);
        break;
    case HRR_EFFECT_LAUNCH_GRAPH:
        hrr_graph_uses_collect(observer, call->observation);
        break;
    case HRR_EFFECT_COPY:
    case HRR_EFFECT_FILL:
        hrr_use_add_copies(use, call, regions, &observer->lock);
        /* Before HIP 7, a fill of host memory writes only its first row, so it is no download. */
        for (size_t i = 0;
             call->function->effect == HRR_EFFECT_FILL && use->pitched && i < use->transfers.count;
             i++) {
            use->transfers.items[i].is_partial = true;
            hrr_addresses_add(&use->pointers, use->transfers.items[i].host.start);
        }
        break;
    default:
        hrr_use_add_addresses(use, call, regions);
        break;
    }
}

/* Storing is slow, so an upload that nothing else bears on is stored with no lock held. */
static void take_lone_upload(struct hrr_observer *observer, struct hrr_capture_call *call,
                             const struct hrr_box *box)
{
    struct hrr_numbers found = {0};
    if (!hrr_box_is_readable(box))
        return;
    hrr_attach_box(call, &(struct hrr_attachment){HRR_ATTACHED_UPLOAD, .box = *box},
                   hrr_memory_at(box->start));
    hrr_regions_scan_box(&observer->shadows.regions, box, &found);
    if (found.count)
        expose(observer, found.items, found.count);
    free(found.items);
}

/* A wrong size is the usual cause of a refusal, and would have us store whatever lies behind. */
static bool awaits_success(const struct hrr_capture_call *call, const struct hrr_transfer *upload)
{
    return upload->has_no_room && call->function->effect == HRR_EFFECT_COPY;
}

void hrr_observe_late_uploads(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    const struct hrr_transfers *transfers = &call->observation->use.transfers;
    for (size_t i = 0; !call->observation->operation.order.captured && i < transfers->count; i++)
        if (awaits_success(call, &transfers->items[i]))
            take_lone_upload(observer, call, &transfers->items[i].host);
}

static void begin_uploads(struct hrr_observer *observer, struct hrr_capture_call *call,
                          bool lasting)
{
    struct hrr_capture_observation *observation = call->observation;
    struct hrr_use *use = &observation->use;
    for (size_t i = 0; i < use->transfers.count; i++) {
        const struct hrr_transfer *upload = &use->transfers.items[i];
        const struct hrr_region *region =
            hrr_regions_host(&observer->shadows.regions, upload->host.start);
        if (upload->to_host || awaits_success(call, upload))
            continue;
        /* Replay cannot tell a graph's copies from its kernels. */
        if (region && region->shadow && hrr_operation_runs_kernels(&observation->operation))
            hrr_addresses_add(&use->pointers, upload->host.start);
        else if (!region || region->shadow || !hrr_callbacks_take_upload(observer, call, upload))
            hrr_upload_begin(&observer->transfers, call, upload, lasting, &observation->transfers);
    }
}

/* A kernel that comes before a download may read what the CPU has left at its destination. */
static void take_destinations(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    const struct hrr_transfers *transfers = &call->observation->use.transfers;
    for (size_t i = 0; i < transfers->count; i++) {
        const struct hrr_box *box = &transfers->items[i].host;
        struct hrr_region *region = hrr_regions_host(&observer->shadows.regions, box->start);
        if (transfers->items[i].to_host && region && region->shadow)
            hrr_shadows_take_part(&observer->shadows, call, region, box->start,
                                  hrr_box_extent(box));
    }
}

/* Uploads come first, since a graph may upload a pointer for its own kernels. */
static void begin(struct hrr_observer *observer, struct hrr_capture_call *call, bool lasting)
{
    struct hrr_capture_observation *observation = call->observation;
    const struct hrr_use *use = &observation->use;
    bool is_launch = hrr_operation_runs_kernels(&observation->operation);
    begin_uploads(observer, call, lasting);
    if (is_launch || observer->reaching.count || observer->entering)
        take_destinations(observer, call);
    if (is_launch || use->pointers.count) {
        hrr_shadows_before_work(&observer->shadows, call, &use->pointers, is_launch);
        observation->reaches = observer->shadows.watched.count > 0;
        observer->entering += observation->reaches;
    }
    for (size_t i = 0; i < use->transfers.count; i++)
        if (use->transfers.items[i].to_host)
            hrr_download_begin(&observer->transfers, call, &use->transfers.items[i], lasting,
                               &observation->transfers);
    if (call->function->effect == HRR_EFFECT_CALL_HOST)
        hrr_callbacks_wrap(observer, call);
}

void hrr_observe_work(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    unsigned effect = call->function->effect;
    bool is_active = hrr_observer_is_active(observer);
    if (effect == HRR_EFFECT_LAUNCH && !call->observation && !launch.count && !is_active)
        return;
    if (!hrr_observation_of(call))
        return;
    struct hrr_operation *operation = &call->observation->operation;
    const struct hrr_use *use = &call->observation->use;
    if (effect == HRR_EFFECT_LAUNCH_GRAPH)
        hrr_observation_read(call->observation, call);
    describe(observer, call);
    if (hrr_use_is_empty(use) && !is_active && effect != HRR_EFFECT_CALL_HOST)
        return;

    size_t pageable = 0, downloads = 0;
    for (size_t i = 0; i < use->transfers.count; i++) {
        pageable += use->transfers.items[i].pageable;
        downloads += use->transfers.items[i].to_host;
        /* Other work may bear on pinned memory, so by the return it could hold something else. */
        use->transfers.items[i].has_no_room &= use->transfers.items[i].pageable || !is_active;
    }
    /* The runtime finishes a plain copy of pageable memory before it returns. */
    bool staged =
        effect == HRR_EFFECT_COPY && !use->pitched && pageable && pageable == use->transfers.count;
    if (staged && pageable == 1 && !downloads && !is_active) {
        if (!awaits_success(call, &use->transfers.items[0]))
            take_lone_upload(observer, call, &use->transfers.items[0].host);
        return;
    }
    hrr_observation_read(call->observation, call);
    bool blocks = (!operation->names_stream || call->function->traits & HRR_TRAIT_BLOCKING) &&
                  (pageable || !use->may_outlast_call);
    if (blocks && use->transfers.count == 1 && downloads && !use->pitched &&
        use->transfers.items[0].has_source_device)
        operation->memory_device = use->transfers.items[0].source_device;
    hrr_observation_enter(observer, call->observation);
    bool lasting = operation->order.captured || !(blocks || staged);
    if (lasting && effect != HRR_EFFECT_LAUNCH_GRAPH)
        hrr_use_attach_deferred(use, call);
    if (operation->order.captured)
        return;
    operation->waits = !lasting && !hrr_use_is_empty(use) && (blocks || downloads);
    begin(observer, call, lasting);
}

/* Each wait may free the CPU to write what running kernels can reach. */
static void finish(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    const struct hrr_operation *operation = &call->observation->operation;
    const struct hrr_streams *streams = &observer->model.streams;
    bool may_not_wait = hrr_operation_is_work(operation) || operation->kind == HRR_WORK_FREE;
    if (may_not_wait && observer->shadows.watched.count)
        hrr_attach(call, &(struct hrr_attachment){HRR_ATTACHED_WAITED,
                                                  .number = (uint64_t)operation->memory_device});
    hrr_transfers_finish(&observer->transfers, call, streams);
    bool was_reached = observer->reaching.count || observer->entering;
    hrr_streams_prune(streams, &observer->reaching);
    if (!observer->reaching.count && !observer->entering) {
        observer->shadows.idle_at = observer->shadows.calls;
        observer->shadows.launches_at_idle = observer->shadows.launches;
    }
    if (was_reached)
        hrr_shadows_after_wait(&observer->shadows, call);
}

void hrr_observe_outcome(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    struct hrr_capture_observation *observation = call->observation;
    struct hrr_operation *operation = &observation->operation;
    struct hrr_error error;

    operation->is_still_capturing =
        hrr_operation_failed_to_end_capture(operation) && hrr_graph_is_capturing(operation->stream);
    if (operation->is_still_capturing)
        hrr_attach(call, &(struct hrr_attachment){HRR_ATTACHED_STILL_CAPTURING, .number = 1});
    if (operation->order.captured && !operation->failed &&
        (hrr_operation_is_work(operation) || operation->kind != HRR_WORK_OTHER))
        operation->node = hrr_graph_newest_node(operation->stream);

    hrr_observer_lock(observer);
    /* Replay's model must take the calls in the order in which this one does. */
    hrr_stream_delay_return(call->thread->stream);
    if (!hrr_model_leave(&observer->model, operation, &error))
        hrr_capture_stop(&error);
    hrr_transfers_queue(&observer->transfers, &observation->transfers, operation);
    hrr_callbacks_queue(observation);
    observer->entering -= observation->reaches;
    if (observation->reaches && operation->order.ticket.queue &&
        !hrr_clock_add(&observer->reaching, operation->order.ticket))
        hrr_capture_out_of_memory();
    if (operation->waits && !operation->failed)
        finish(observer, call);
    hrr_observer_unlock(observer);
}

void hrr_observe_late_variables(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    struct hrr_capture_observation *observation = hrr_observation_of(call);
    if (!observation || observation->operation.order.captured)
        return;
    hrr_observer_lock(observer);
    observation->holds_lock = true;
    if (!observation->has_entered) {
        hrr_observation_read(observation, call);
        hrr_observation_enter(observer, observation);
    }
    hrr_shadows_adopt(&observer->shadows, call);
    observer->entering += !observation->reaches;
    observation->reaches = true;
    observation->holds_lock = false;
    hrr_observer_unlock(observer);
}
