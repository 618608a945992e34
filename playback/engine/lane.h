/* The worker's thread for one recorded thread. */
#pragma once

#include "playback/engine/hip.h"

#include "common/arena.h"
#include "common/buffer.h"
#include "model/operation.h"
#include "playback/progress.h"
#include <semaphore.h>

struct hrr_lane {
    /* For the thread itself. */
    struct hrr_arena scratch;
    struct hrr_activity *activity;
    bool last_error_differs; /* from the recorded thread's, through no fault of the runtime */
    struct hrr_own_calls own_calls; /* as they stood after its last call */
    bool has_turn;
    struct hrr_caller caller;
    struct hrr_repeat_table *repeats; /* NULL until it has any */
    /* What hipSetupArgument has given its next launch, with live addresses. */
    struct hrr_buffer legacy_arguments;

    /* It is making a call that others overlap, and none has yet given up waiting for that. */
    atomic_bool is_worth_awaiting;

    /* For whichever thread has the turn. */
    struct hrr_schedule *schedule;
    uint32_t thread;
    sem_t turn;
    bool open; /* it is inside a call that others overlap */
    uint64_t return_order;
    uint64_t return_ns;
    struct hrr_lane *next_open;
    struct hrr_queued_call *queue; /* local calls that were read while it was open */
    struct hrr_queued_call **queue_end;
};

void hrr_semaphore_await(sem_t *semaphore);
void hrr_lane_await_turn(struct hrr_lane *lane);

/*
 * From INVOKE: waits for the turn of the call's return. Every call that had entered by then has
 * been rebuilt, and every call that had returned is over. A call that takes an address which
 * another thread has just released must wait for this first.
 */
void hrr_lane_await_return(struct hrr_lane *lane);
