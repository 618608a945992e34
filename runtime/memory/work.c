#include "runtime/memory/work.h"

#include "archive/encoder.h"
#include "archive/writer.h"
#include "generated/hrr_api.h"
#include "model/api/slot.h"
#include "runtime/memory/boxes.h"
#include "runtime/thread.h"

#include <stdlib.h>

#define LEGACY_POINTERS 16

static _Thread_local struct {
    uint64_t stream;
    uint64_t pointers[LEGACY_POINTERS];
    size_t count;
    uint32_t last_half; /* the argument before this one, if it had four bytes */
} launch;

void hrr_observe_configuration(const struct hrr_capture_call *call)
{
    struct hrr_slot stream =
        hrr_slot_by_role(call->signature->arguments, call->arguments, HRR_ROLE_STREAM);
    launch.stream = (uintptr_t)hrr_slot_pointer(&stream);
    launch.count = 0;
}

static void keep_for_launch(struct hrr_observer *observer, uint64_t pointer)
{
    if (launch.count < LEGACY_POINTERS) {
        launch.pointers[launch.count++] = pointer;
        return;
    }
    hrr_observer_lock(observer);
    hrr_regions_expose(&observer->host.regions, pointer);
    hrr_observer_unlock(observer);
}

static bool is_host(struct hrr_observer *observer, uint64_t pointer)
{
    hrr_lock(&observer->lock);
    bool found = hrr_regions_host(&observer->host.regions, pointer) != NULL;
    hrr_unlock(&observer->lock);
    return found;
}

void hrr_observe_argument(struct hrr_observer *observer, struct hrr_capture_call *call,
                          const void *data, size_t size)
{
    struct hrr_addresses found = {0};
    if (size == sizeof(uint32_t)) {
        /* It may be half of an address, in either order. */
        uint32_t halves[3] = {launch.last_half, 0, launch.last_half};
        memcpy(&halves[1], data, size);
        launch.last_half = halves[1];
        hrr_regions_scan(&observer->host.regions, halves, sizeof halves, &found);
    } else {
        hrr_regions_scan(&observer->host.regions, data, size, &found);
    }
    for (size_t i = 0; i < found.count; i++) {
        if (!is_host(observer, found.items[i]))
            continue;
        if (call->function->effect == HRR_EFFECT_SET_ARGUMENT)
            keep_for_launch(observer, found.items[i]);
        else if (hrr_observation_of(call))
            hrr_addresses_add(&hrr_observation_of(call)->use.pointers, found.items[i]);
    }
    free(found.items);
}

static bool is_active(const struct hrr_observer *observer)
{
    return atomic_load_explicit(&observer->active, memory_order_acquire);
}

/* Fills in what the call does, and returns whether it names a stream. */
static bool describe(struct hrr_observer *observer, const struct hrr_capture_call *call,
                     struct hrr_observation *observation)
{
    struct hrr_use *use = &observation->use;
    bool has_stream = hrr_observed_stream(call, &observation->stream);
    switch (call->function->effect) {
    case HRR_EFFECT_LAUNCH:
        use->runs_kernel = true;
        if (!has_stream) {
            observation->stream.handle = launch.stream == HRR_STREAM_LEGACY ? 0 : launch.stream;
            for (; launch.count; launch.count--)
                hrr_addresses_add(&use->pointers, launch.pointers[launch.count - 1]);
        }
        return true;
    case HRR_EFFECT_LAUNCH_GRAPH:
        use->runs_kernel = true;
        hrr_graph_uses_collect(&observer->graphs, &observer->lock,
                               hrr_observed_value(call, HRR_ROLE_EXEC, 0), use);
        break;
    case HRR_EFFECT_COPY:
    case HRR_EFFECT_FILL:
        hrr_use_add_copies(use, call, &observer->host.regions, &observer->lock);
        /* Before HIP 7, a fill of host memory writes only its first row, so it is no download. */
        if (call->function->effect == HRR_EFFECT_FILL && use->pitched)
            for (; use->transfers.count; use->transfers.count--)
                hrr_addresses_add(&use->pointers,
                                  use->transfers.items[use->transfers.count - 1].host.start);
        break;
    default:
        hrr_use_add_addresses(use, call, &observer->host.regions);
        break;
    }
    return has_stream;
}

struct tally {
    size_t pageable;
    size_t downloads;
};

static struct tally tally_of(const struct hrr_use *use)
{
    struct tally tally = {0};
    for (size_t i = 0; i < use->transfers.count; i++) {
        tally.pageable += use->transfers.items[i].pageable;
        tally.downloads += use->transfers.items[i].to_host;
    }
    return tally;
}

/* Storing is slow, so a plain upload is stored with no lock held, and is then no longer listed. */
static void take_lone_upload(struct hrr_observer *observer, struct hrr_capture_call *call,
                             struct hrr_use *use)
{
    const struct hrr_box *box = &use->transfers.items[0].host;
    use->transfers.count = 0;
    if (!hrr_box_is_readable(box))
        return;
    hrr_box_attach(call, "upload", box, hrr_memory_at(box->start), false);
    struct hrr_addresses found = {0};
    hrr_regions_scan_box(&observer->host.regions, box, &found);
    if (found.count) {
        hrr_observer_lock(observer);
        for (size_t i = 0; i < found.count; i++)
            hrr_regions_expose(&observer->host.regions, found.items[i]);
        hrr_observer_unlock(observer);
    }
    free(found.items);
}

void hrr_observe_work(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    unsigned effect = call->function->effect;
    bool wanted = is_active(observer) || observer->captures;
    if (effect == HRR_EFFECT_LAUNCH && !call->memory_state && !launch.count && !wanted)
        return;
    struct hrr_observation *observation = hrr_observation_of(call);
    if (!observation)
        return;
    struct hrr_use *use = &observation->use;
    bool blocks =
        !describe(observer, call, observation) || call->function->traits & HRR_TRAIT_BLOCKING;
    if (hrr_use_is_empty(use) && !wanted)
        return;

    observation->captured =
        hrr_observed_capture(observer, observation->stream, &observation->newest_node);
    /* The runtime finishes a plain copy of pageable memory before it returns. */
    struct tally tally = tally_of(use);
    bool staged = effect == HRR_EFFECT_COPY && !use->pitched && tally.pageable &&
                  tally.pageable == use->transfers.count;
    bool lasting = observation->captured || !(blocks || staged);
    if (lasting && effect != HRR_EFFECT_LAUNCH_GRAPH)
        hrr_use_attach_deferred(use, call);
    if (observation->captured || (hrr_use_is_empty(use) && !is_active(observer)))
        return;
    if (use->transfers.count == 1 && !tally.downloads && tally.pageable &&
        effect == HRR_EFFECT_COPY && !is_active(observer)) {
        take_lone_upload(observer, call, use);
        return;
    }

    observation->queues = true;
    observation->waits = !lasting && !hrr_use_is_empty(use) && (blocks || tally.downloads);
    hrr_observer_lock(observer);
    observation->holds_lock = true;
    hrr_host_watch(&observer->host, call, observation->waits);
    hrr_timeline_view_new_work(&observer->host.timeline, observation->stream,
                               &observation->horizon);
    hrr_host_begin(&observer->host, call, use, lasting);
}

void hrr_observe_ordering(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    if (!is_active(observer))
        return;
    struct hrr_stream_name stream;
    if (hrr_observed_stream(call, &stream) && hrr_observed_capture(observer, stream, NULL))
        return;
    struct hrr_observation *observation = hrr_observation_of(call);
    if (!observation)
        return;
    unsigned effect = call->function->effect;
    uint64_t event = hrr_observed_value(call, HRR_ROLE_EVENT, 0);
    struct hrr_timeline *timeline = &observer->host.timeline;
    observation->stream = stream;
    observation->queues =
        effect == HRR_EFFECT_RECORD_EVENT || effect == HRR_EFFECT_STREAM_WAIT_EVENT;
    observation->waits = !observation->queues;

    hrr_observer_lock(observer);
    observation->holds_lock = true;
    if (observation->waits)
        hrr_host_watch(&observer->host, call, !(call->function->traits & HRR_TRAIT_POLL));
    if (effect == HRR_EFFECT_RECORD_EVENT)
        hrr_timeline_view_new_work(timeline, stream, &observation->horizon);
    else if (effect == HRR_EFFECT_WAIT_STREAM)
        hrr_timeline_view_stream(timeline, stream, &observation->horizon);
    else if (effect == HRR_EFFECT_WAIT_DEVICE)
        hrr_timeline_view_device(timeline, call->device, &observation->horizon);
    else
        hrr_timeline_view_event(timeline, event, &observation->horizon);
}

static void add_captured_node(struct hrr_observer *observer,
                              const struct hrr_observation *observation)
{
    uint64_t node;
    /* An empty copy makes no node. */
    if (hrr_observed_capture(observer, observation->stream, &node) &&
        node != observation->newest_node)
        hrr_graph_uses_set(&observer->graphs, &observer->lock, node, &observation->use);
}

/* What a return attaches builds on what other threads have, so it must follow them in the order. */
static void delay_return(const struct hrr_capture_call *call)
{
    hrr_stream_delay_return(call->thread->stream);
}

void hrr_observe_outcome(struct hrr_observer *observer, struct hrr_capture_call *call,
                         struct hrr_observation *observation)
{
    if (observation->captured && call->succeeded)
        add_captured_node(observer, observation);
    if (!observation->queues && !observation->waits)
        return;
    struct hrr_host *host = &observer->host;
    hrr_observer_lock(observer);
    if (!call->succeeded) {
        hrr_host_cancel(host, call);
    } else if (observation->queues) {
        hrr_host_queue(host, call, observation->stream, &observation->horizon);
        hrr_timeline_follow(&host->timeline, observation->stream, &observation->horizon);
        uint64_t event = hrr_observed_value(call, HRR_ROLE_EVENT, 0);
        if (event && call->function->effect != HRR_EFFECT_STREAM_WAIT_EVENT)
            hrr_timeline_record(&host->timeline, event, &observation->horizon);
    }
    if (call->succeeded && observation->waits) {
        delay_return(call);
        hrr_host_finish(host, call, &observation->horizon);
    }
    hrr_observer_unlock(observer);
}

void hrr_observe_late_variables(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    struct hrr_observation *observation = hrr_observation_of(call);
    if (!observation || observation->captured)
        return;
    if (!observation->queues)
        describe(observer, call, observation);
    observation->queues = true;
    hrr_observer_lock(observer);
    delay_return(call);
    hrr_host_adopt(&observer->host, call);
    hrr_observer_unlock(observer);
}
