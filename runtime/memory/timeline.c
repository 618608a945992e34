#include "runtime/memory/timeline.h"

#include "common/array.h"
#include "runtime/session.h"

#include <stdatomic.h>
#include <stdlib.h>

struct lane {
    uint64_t id;
    int device;
    bool legacy;
    bool blocking; /* it and its device's legacy stream wait for each other */
    struct hrr_horizon horizon;
};

bool hrr_horizon_covers(const struct hrr_horizon *horizon, const struct hrr_old_ticket *ticket)
{
    for (size_t i = 0; i < horizon->count; i++)
        if (horizon->tickets[i].lane == ticket->lane)
            return horizon->tickets[i].number >= ticket->number;
    return false;
}

void hrr_horizon_free(struct hrr_horizon *horizon)
{
    free(horizon->tickets);
    *horizon = (struct hrr_horizon){0};
}

static void add_ticket(struct hrr_horizon *horizon, struct hrr_old_ticket ticket)
{
    for (size_t i = 0; i < horizon->count; i++) {
        if (horizon->tickets[i].lane == ticket.lane) {
            if (horizon->tickets[i].number < ticket.number)
                horizon->tickets[i] = ticket;
            return;
        }
    }
    if (HRR_ARRAY_RESERVE(horizon->tickets, horizon->capacity, horizon->count + 1))
        horizon->tickets[horizon->count++] = ticket;
    else
        hrr_capture_out_of_memory();
}

static void join(const struct hrr_timeline *timeline, struct hrr_horizon *horizon,
                 const struct hrr_horizon *other)
{
    size_t kept = 0;
    for (size_t i = 0; i < horizon->count; i++)
        if (horizon->tickets[i].number >= timeline->oldest_open)
            horizon->tickets[kept++] = horizon->tickets[i];
    horizon->count = kept;
    for (size_t i = 0; i < other->count; i++)
        if (other->tickets[i].number >= timeline->oldest_open)
            add_ticket(horizon, other->tickets[i]);
}

/* Streams with no handle of their own get keys that no pointer has. */
static uint64_t key_of(struct hrr_stream_name stream)
{
    static atomic_uint threads;
    static _Thread_local unsigned thread;
    if (stream.handle > HRR_STREAM_PER_THREAD)
        return stream.handle;
    uint64_t key = 1ULL << 63 | (uint16_t)stream.device;
    if (stream.handle != HRR_STREAM_PER_THREAD)
        return key;
    if (!thread)
        thread = atomic_fetch_add(&threads, 1) + 1;
    return key | (uint64_t)thread << 16;
}

static struct lane *lane_of(struct hrr_timeline *timeline, struct hrr_stream_name stream)
{
    struct lane *lane = hrr_map_get(&timeline->lanes, key_of(stream));
    if (lane)
        return lane;
    lane = calloc(1, sizeof *lane);
    if (!lane || !hrr_map_put(&timeline->lanes, key_of(stream), lane)) {
        free(lane);
        hrr_capture_out_of_memory();
        return NULL;
    }
    lane->id = ++timeline->last_lane;
    lane->device = stream.device;
    lane->legacy = stream.handle < HRR_STREAM_PER_THREAD;
    lane->blocking = stream.handle == HRR_STREAM_PER_THREAD;
    return lane;
}

void hrr_timeline_create_stream(struct hrr_timeline *timeline, struct hrr_stream_name stream,
                                bool blocking)
{
    hrr_timeline_destroy_stream(timeline, stream.handle);
    struct lane *lane = lane_of(timeline, stream);
    if (lane)
        lane->blocking = blocking;
}

void hrr_timeline_destroy_stream(struct hrr_timeline *timeline, uint64_t stream)
{
    struct lane *lane = hrr_map_get(&timeline->lanes, stream);
    if (!lane)
        return;
    hrr_map_remove(&timeline->lanes, stream);
    /* Its work still runs. It leaves that to a lane that only waits for the whole device see. */
    struct hrr_stream_name heir = {.handle = 1ULL << 62 | (uint16_t)lane->device, lane->device};
    hrr_timeline_follow(timeline, heir, &lane->horizon);
    hrr_horizon_free(&lane->horizon);
    free(lane);
}

void hrr_timeline_destroy_event(struct hrr_timeline *timeline, uint64_t event)
{
    struct hrr_horizon *horizon = hrr_map_get(&timeline->events, event);
    if (!horizon)
        return;
    hrr_map_remove(&timeline->events, event);
    hrr_horizon_free(horizon);
    free(horizon);
}

static void view_lanes(struct hrr_timeline *timeline, int device, bool all,
                       struct hrr_horizon *horizon)
{
    for (const struct hrr_map_entry *entry = hrr_map_next(&timeline->lanes, NULL); entry;
         entry = hrr_map_next(&timeline->lanes, entry)) {
        const struct lane *lane = entry->pointer;
        if (lane->device == device && (all || lane->blocking))
            join(timeline, horizon, &lane->horizon);
    }
}

void hrr_timeline_view_stream(struct hrr_timeline *timeline, struct hrr_stream_name stream,
                              struct hrr_horizon *horizon)
{
    const struct lane *lane = lane_of(timeline, stream);
    if (!lane)
        return;
    join(timeline, horizon, &lane->horizon);
    if (lane->legacy)
        view_lanes(timeline, lane->device, false, horizon);
}

void hrr_timeline_view_new_work(struct hrr_timeline *timeline, struct hrr_stream_name stream,
                                struct hrr_horizon *horizon)
{
    hrr_timeline_view_stream(timeline, stream, horizon);
    const struct lane *lane = lane_of(timeline, stream);
    if (!lane || !lane->blocking)
        return;
    const struct lane *legacy = lane_of(timeline, (struct hrr_stream_name){0, lane->device});
    if (legacy)
        join(timeline, horizon, &legacy->horizon);
}

void hrr_timeline_view_event(struct hrr_timeline *timeline, uint64_t event,
                             struct hrr_horizon *horizon)
{
    const struct hrr_horizon *marked = hrr_map_get(&timeline->events, event);
    if (marked)
        join(timeline, horizon, marked);
}

void hrr_timeline_view_device(struct hrr_timeline *timeline, int device,
                              struct hrr_horizon *horizon)
{
    view_lanes(timeline, device, true, horizon);
}

struct hrr_old_ticket hrr_timeline_issue(struct hrr_timeline *timeline,
                                         struct hrr_stream_name stream, struct hrr_horizon *horizon)
{
    const struct lane *lane = lane_of(timeline, stream);
    struct hrr_old_ticket ticket = {.number = ++timeline->last_ticket, .device = stream.device};
    if (lane) {
        ticket.lane = lane->id;
        ticket.device = lane->device;
    }
    add_ticket(horizon, ticket);
    return ticket;
}

void hrr_timeline_follow(struct hrr_timeline *timeline, struct hrr_stream_name stream,
                         const struct hrr_horizon *horizon)
{
    struct lane *lane = horizon->count ? lane_of(timeline, stream) : NULL;
    if (lane)
        join(timeline, &lane->horizon, horizon);
}

void hrr_timeline_record(struct hrr_timeline *timeline, uint64_t event,
                         const struct hrr_horizon *horizon)
{
    struct hrr_horizon *marked = hrr_map_get(&timeline->events, event);
    if (!marked) {
        marked = calloc(1, sizeof *marked);
        if (!marked || !hrr_map_put(&timeline->events, event, marked)) {
            free(marked);
            hrr_capture_out_of_memory();
            return;
        }
    }
    marked->count = 0;
    join(timeline, marked, horizon);
}
