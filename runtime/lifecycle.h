/*
 * How a recording starts and ends. It begins at the first call, which may come before our
 * constructor, and goes on after our destructor. A forked child begins one of its own.
 */
#pragma once

#include "runtime/call.h"
#include "runtime/session.h"

bool hrr_lifecycle_start(const struct hrr_capture_call *call);

/* Whether the call is to be recorded. If it is among the first, this corrects its signature. */
static inline bool hrr_lifecycle_admit(struct hrr_capture_call *call)
{
    if (hrr_session_state != HRR_SESSION_RECORDING && !hrr_lifecycle_start(call))
        return false;
    call->signature = &hrr_session_release->signatures[call->api];
    return true;
}
