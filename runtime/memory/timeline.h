/*
 * Which queued work each stream and event stands behind, so that a wait says what has finished.
 * Only work that touches host memory gets a ticket, and while there is none, nothing here needs to
 * hear of launches, events or waits. A zeroed timeline is empty. It takes no lock.
 */
#pragma once

#include "common/map.h"
#include "model/operation.h"

struct hrr_old_ticket {
    uint64_t lane;   /* names a stream, and is never reused */
    uint64_t number; /* counts up over all lanes, from 1 */
    int device;
};

/* The latest ticket of each lane that some point in time stands behind. */
struct hrr_horizon {
    struct hrr_old_ticket *tickets;
    size_t count;
    size_t capacity;
};

struct hrr_stream_name {
    uint64_t handle; /* 0 for the legacy stream, and HRR_STREAM_PER_THREAD for the thread's own */
    int device;      /* the current one */
};

struct hrr_timeline {
    struct hrr_map lanes;
    struct hrr_map events;
    uint64_t last_lane;
    uint64_t last_ticket;
    uint64_t oldest_open; /* tickets below this have finished, and horizons drop them */
};

bool hrr_horizon_covers(const struct hrr_horizon *horizon, const struct hrr_old_ticket *ticket);
void hrr_horizon_free(struct hrr_horizon *horizon);

void hrr_timeline_create_stream(struct hrr_timeline *timeline, struct hrr_stream_name stream,
                                bool blocking);
void hrr_timeline_destroy_stream(struct hrr_timeline *timeline, uint64_t stream);
void hrr_timeline_destroy_event(struct hrr_timeline *timeline, uint64_t event);

/* Each of these four adds to `horizon`: what a wait for it covers, or what new work follows. */
void hrr_timeline_view_stream(struct hrr_timeline *timeline, struct hrr_stream_name stream,
                              struct hrr_horizon *horizon);
void hrr_timeline_view_new_work(struct hrr_timeline *timeline, struct hrr_stream_name stream,
                                struct hrr_horizon *horizon);
void hrr_timeline_view_event(struct hrr_timeline *timeline, uint64_t event,
                             struct hrr_horizon *horizon);
void hrr_timeline_view_device(struct hrr_timeline *timeline, int device,
                              struct hrr_horizon *horizon);

/* A ticket for work that was just queued on `stream`, which is also added to `horizon`. */
struct hrr_old_ticket hrr_timeline_issue(struct hrr_timeline *timeline,
                                         struct hrr_stream_name stream,
                                         struct hrr_horizon *horizon);

/* The stream's later work stands behind `horizon`. */
void hrr_timeline_follow(struct hrr_timeline *timeline, struct hrr_stream_name stream,
                         const struct hrr_horizon *horizon);

/* The event now stands behind `horizon`, and nothing else. */
void hrr_timeline_record(struct hrr_timeline *timeline, uint64_t event,
                         const struct hrr_horizon *horizon);
