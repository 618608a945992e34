/*
 * Most calls only ask something, and are the same as the thread's last call of their function.
 * Such a call is routine: a few words are compared, and nothing is walked or encoded. So is a
 * launch that runtime/launch_keys.h knows.
 */
#pragma once

#include "runtime/call.h"

/* Lets the next call be routine, if this one is simple enough. Its return is committed. */
void hrr_routine_learn(const struct hrr_capture_call *call);

enum hrr_routine_result {
    HRR_ROUTINE_UNKNOWN, /* nothing was done */
    HRR_ROUTINE_RECORDED,
    HRR_ROUTINE_DIFFERED, /* `thread->call` has returned, but with something new to record */
};

/* Records and forwards a call, if it is routine. It leaves errno to the runtime. */
enum hrr_routine_result hrr_routine_make(struct hrr_capture_thread *thread, unsigned api,
                                         void *arguments, union hrr_result *result);
