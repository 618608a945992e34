/*
 * This process's recording. It begins at the first call, which may come before our constructor,
 * and goes on after our destructor. A forked child begins one of its own.
 */
#pragma once

#include "runtime/call.h"

/* Whether the call is to be recorded. If it is the first, this may correct its signature. */
bool hrr_session_admit(struct hrr_capture_call *call);

/* Whether this process records, or a child that it forks may. Opens nothing. */
bool hrr_session_is_wanted(void);

/* Opens the part if need be, with no call to the runtime. False if nothing is being recorded. */
bool hrr_session_open(void);
