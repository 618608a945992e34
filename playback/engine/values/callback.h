/* Functions of the recorded program, which are refused or, with --stub-callbacks, left empty. */
#pragma once

#include "playback/engine/call.h"

/* Refuses the call for `reason`, or marks it as stubbed. */
bool hrr_callback_admit(struct hrr_replay_call *call, const char *reason);

/* The empty function. It suits every callback, since none returns a value. */
void hrr_callback_stub(void);
