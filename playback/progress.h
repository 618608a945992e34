/*
 * How far a worker has come, in memory that it shares with the supervisor. The worker only stores
 * numbers here. The supervisor has the clock, and finds a hang by seeing that they do not change.
 */
#pragma once

#include "common/memory_check.h"
#include "generated/hrr_api.h"
#include "model/clock.h"
#include "playback/position.h"

#include <stdatomic.h>

/* Threads beyond this many, alive at once, share the last slot. */
#define HRR_PROGRESS_THREADS 256
#define HRR_PROGRESS_LAUNCHES 8

enum hrr_stage {
    HRR_STAGE_STARTING,
    HRR_STAGE_REPLAYING,
    HRR_STAGE_DRAINING, /* waiting for work that the program left queued */
    HRR_STAGE_CONCLUDING,
    HRR_STAGE_FINISHED,
};

/* What became of a call. */
enum hrr_outcome {
    HRR_OUTCOME_REPLAYED,
    HRR_OUTCOME_STUBBED,
    HRR_OUTCOME_SKIPPED,
    HRR_OUTCOME_DROPPED,
    HRR_OUTCOME_REFUSED,
    HRR_OUTCOME_DIVERGED,
    HRR_OUTCOME_COUNT,
};

/* What one thread is doing. The other fields hold while `serial` is odd. */
struct hrr_activity {
    _Alignas(64) _Atomic uint64_t serial;
    _Atomic uint64_t index;
    _Atomic uint64_t node;
    _Atomic uint32_t function;
    _Atomic bool in_flight; /* the recording ended inside this call */
};

struct hrr_launch_record {
    uint64_t index;
    uint64_t node;
    uint64_t kernel; /* 0 for a graph */
    struct hrr_ticket ticket;
    bool pending; /* no call has waited for it yet */
};

/* What the software GPU is running, which the supervisor asks before it ends a worker. */
struct hrr_running_kernel {
    _Atomic bool is_asked;
    _Atomic bool is_known;
    struct hrr_position position; /* of its launch, if that is known */
    char kernel[4096];
    char waves[128];
    char source[1024]; /* the lines that they are in, or else the addresses */
};

/* For how long no call has ended, while the software GPU has had nothing to get on with. */
struct hrr_standstill {
    _Atomic bool is_known; /* hardware cannot tell */
    _Atomic enum hrr_gpu_state state;
    _Atomic uint64_t calls; /* it holds while the worker has made no more than these */
    _Atomic unsigned seconds;
    _Atomic uint64_t holds_until_ns; /* no newer answer comes while the GPU is at work */
};

struct hrr_progress {
    _Atomic enum hrr_stage stage;
    _Atomic uint64_t calls;
    _Atomic uint64_t launches;
    uint64_t outcomes[HRR_API_COUNT][HRR_OUTCOME_COUNT];
    struct hrr_activity threads[HRR_PROGRESS_THREADS];
    /* A ring of the latest launches, for reading once the worker has ended. */
    struct hrr_launch_record recent[HRR_PROGRESS_LAUNCHES];
    uint64_t recent_count;
    struct hrr_running_kernel running;
    struct hrr_standstill standstill;
    bool pending_forgotten; /* launches have left the ring that no call has waited for yet */
    bool abort_explained;   /* a finding says why the worker is about to abort */
};

static inline uint64_t hrr_progress_load(const _Atomic uint64_t *number)
{
    return atomic_load_explicit(number, memory_order_relaxed);
}

static inline void hrr_progress_store(_Atomic uint64_t *number, uint64_t value)
{
    atomic_store_explicit(number, value, memory_order_relaxed);
}

/* Starts or restarts the watchdog's clock for a thread, or with `busy` false, stops it. */
static inline void hrr_activity_mark(struct hrr_activity *activity, bool busy)
{
    uint64_t serial = (hrr_progress_load(&activity->serial) | 1) + 1;

    atomic_store_explicit(&activity->serial, serial + busy, memory_order_release);
}
