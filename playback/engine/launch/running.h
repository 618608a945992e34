/* The launches that have been queued and have not finished, so that a fault can name its own. */
#pragma once

#include "playback/engine/launch/launch.h"

#include <pthread.h>
#include <sys/queue.h>

struct hrr_running {
    pthread_rwlock_t exclusion; /* held for writing by a launch that must run alone */
    pthread_mutex_t lock;
    pthread_cond_t one_finished;
    TAILQ_HEAD(, hrr_running_launch) launches;
};

/* NULL without memory. */
struct hrr_running *hrr_running_new(void);

/* Call it before queueing the launch. NULL is reported. */
struct hrr_running_launch *hrr_running_add(const struct hrr_launch *launch);

/* The launch has finished, or was never queued. */
void hrr_running_remove(struct hrr_running_launch *running);

/* Has its stream remove it, on reaching this point. */
bool hrr_running_remove_later(struct hrr_running_launch *running, const struct hrr_launch *launch);

/*
 * Waits a while for all of them, and returns whether none is left. It never waits twice for one
 * launch, which may itself be waiting for a later call.
 */
bool hrr_running_await(struct hrr_running *all);

bool hrr_running_is_empty(struct hrr_running *all);

struct hrr_suspect {
    struct hrr_position position; /* its index is HRR_NO_CALL if several streams run the kernel */
    uint64_t kernel;
    int device;
};

/* Finds the launch that is running the kernel with this mangled name. */
bool hrr_running_find(struct hrr_running *all, const char *name, struct hrr_suspect *suspect);
