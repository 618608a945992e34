/*
 * This process's recording. It begins at the first call, which may come before our constructor,
 * and goes on after our destructor. A forked child begins one of its own.
 */
#pragma once

#include "runtime/call.h"

enum hrr_session_state {
    HRR_SESSION_UNOPENED,
    HRR_SESSION_OPEN, /* but the runtime has not been asked what it is */
    HRR_SESSION_RECORDING,
    HRR_SESSION_OFF,
};

/* Every call reads these. Only session.c writes them. */
extern _Atomic enum hrr_session_state hrr_session_state;
extern const struct hrr_release *_Atomic hrr_session_release;

bool hrr_session_start(const struct hrr_capture_call *call);

/* Whether the call is to be recorded. If it is among the first, this corrects its signature. */
static inline bool hrr_session_admit(struct hrr_capture_call *call)
{
    if (hrr_session_state != HRR_SESSION_RECORDING && !hrr_session_start(call))
        return false;
    call->signature = &hrr_session_release->signatures[call->api];
    return true;
}

/* Whether this process records, or a child that it forks may. Opens nothing. */
bool hrr_session_is_wanted(void);

/* Opens the part if need be, with no call to the runtime. False if nothing is being recorded. */
bool hrr_session_open(void);
