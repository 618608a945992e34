/*
 * The launches that have been queued and have not finished, so that a finding can name its own.
 * Only the GPU can say which those are. The model knows what the program has waited for, and that
 * is much less.
 */
#pragma once

#include "playback/engine/launch/launch.h"

#include <pthread.h>
#include <sys/queue.h>

/* A piece of work, as findings name it. It lasts as long as the worker. */
struct hrr_dispatch {
    struct hrr_position position; /* its index is HRR_NO_CALL if that is not known */
    const char *name;             /* mangled, or that of the function if it is no kernel */
    bool is_kernel;
    int device;
    uint64_t kernel; /* the id of its note, or 0 */
};

struct hrr_running {
    pthread_rwlock_t exclusion; /* held for writing by a launch that must run alone */
    pthread_mutex_t lock;       /* of the rest */
    TAILQ_HEAD(, hrr_running_launch) launches;
    struct hrr_arena dispatches;
    struct hrr_map places; /* for message.h: where findings have been reported */
};

/* NULL without memory. */
struct hrr_running *hrr_running_new(void);

/* A new one for a call that has been rebuilt. NULL without memory. */
struct hrr_dispatch *hrr_dispatch_of_call(const struct hrr_replay_call *call);

/* Call it before queueing the launch. NULL is reported. */
struct hrr_running_launch *hrr_running_add(const struct hrr_launch *launch);

/* The launch has finished, or was never queued. */
void hrr_running_remove(struct hrr_running_launch *running);

/*
 * Waits on the software GPU until it has finished. If it is waiting for a later call instead, sets
 * the launch's `is_stalled`, and has its stream remove it in the end.
 */
bool hrr_running_settle(struct hrr_running_launch *running, struct hrr_launch *launch);

bool hrr_running_is_empty(struct hrr_running *all);

/* That of the launch which is running this kernel, or else one with no call. NULL: no memory. */
struct hrr_dispatch *hrr_running_find(struct hrr_running *all, const char *name);
