/*
 * --from, --until and --keep-last: which calls are recorded, and when checkpoints are taken.
 *
 * Before the window opens, only the calls that make or change objects are written. A checkpoint
 * is made of those, read back from the process's own part, and they are then dropped.
 */
#pragma once

#include "generated/hrr_api.h"
#include "runtime/call.h"
#include "runtime/thread.h"

#include <stdatomic.h>

extern atomic_bool hrr_window_is_open;

/* By function: it changes nothing, so before the window capture need not see it at all. */
extern atomic_bool hrr_window_ignores[HRR_API_COUNT];

static inline bool hrr_window_lets_pass(const struct hrr_capture_thread *thread, unsigned function)
{
    return atomic_load_explicit(&hrr_window_ignores[function], memory_order_relaxed) &&
           !hrr_window_is_open && !thread->window.configurations && !thread->last_error.owed &&
           !thread->last_error.owed_command;
}

/* Before the first call of the process. */
void hrr_window_start(void);

/* On entry: may take a checkpoint, and says whether to record the call. */
bool hrr_window_admit(struct hrr_capture_call *call);

/* After every call of a thread that is inside the gate, recorded or not. */
void hrr_window_leave(const struct hrr_capture_call *call);

void hrr_window_at_exit(void);
void hrr_window_after_fork(void);
