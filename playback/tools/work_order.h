/*
 * For --check-races: which earlier work nothing orders before a call's, by the model's clocks.
 *
 * Programs also order work in ways that no call shows: through flags in memory, and through host
 * functions. Wherever one may have, the work before it counts as over, and the work behind it is
 * left out, so a race may be missed but is never invented. It takes no lock.
 * Functions that return bool fail only without memory.
 */
#pragma once

#include "model/graph/branches.h"
#include "playback/engine/launch/running.h"
#include "playback/tools/access_log.h"

/* A recorded call that queues work. */
struct hrr_queueing {
    struct hrr_ticket ticket; /* zeros until it has returned */
    bool may_signal;          /* another stream may learn of its end */
    bool may_signal_host;
    bool may_wait; /* for something that is queued later */
};

/* A kernel, copy or fill. It lasts as long as the replay. */
struct hrr_checked_work {
    const struct hrr_dispatch *dispatch;
    struct hrr_queueing *queueing;
    struct hrr_ticket in_graph; /* zeros unless it is a node */
};

/* One stream's work, or that of one branch of its graphs. */
struct hrr_strand {
    const struct hrr_checked_work *last;
    struct hrr_access_log log;
};

struct hrr_work_order {
    bool counts_atomics; /* two that nothing orders conflict, as two writes do */
    struct hrr_arena arena;
    struct hrr_map queueings; /* that have not returned, by index */
    struct hrr_map strands;
    struct hrr_clock over;
    struct hrr_clock signalled_to_host;
    struct hrr_clock waiting;
    struct hrr_branches branches; /* of the graph that is being launched */
    const struct hrr_queueing *graph;
};

/* That of the call, or of the graph launch that it is a node of. NULL without memory. */
struct hrr_queueing *hrr_order_queueing(struct hrr_work_order *order,
                                        const struct hrr_replay_call *call);

/* In INVOKE. NULL without memory. */
struct hrr_checked_work *hrr_order_add_work(struct hrr_work_order *order,
                                            const struct hrr_replay_call *call,
                                            const struct hrr_dispatch *dispatch);

/* Whether the call's work stands behind something that may wait for later work. */
bool hrr_order_is_gated(const struct hrr_work_order *order, const struct hrr_replay_call *call);

/* Whether `earlier` may still be running beside `work`, which is that of `call`. */
bool hrr_order_is_concurrent(const struct hrr_work_order *order,
                             const struct hrr_checked_work *earlier,
                             const struct hrr_checked_work *work,
                             const struct hrr_replay_call *call);

/* Whether the CPU has no way to know that it is over. */
bool hrr_order_is_pending(const struct hrr_work_order *order, const struct hrr_checked_work *work);

/* Makes `work` the last of its strand, and returns that. NULL without memory. */
struct hrr_strand *hrr_order_append(struct hrr_work_order *order,
                                    const struct hrr_checked_work *work,
                                    const struct hrr_replay_call *call);

/* Counts all work so far as over. */
bool hrr_order_forget_all(struct hrr_work_order *order);

/* A recorded call has returned. It may free strands. */
bool hrr_order_follow(struct hrr_work_order *order, const struct hrr_replay_call *call);
