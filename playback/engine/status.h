/* Judges the hipError_t of a call against the recorded one. */
#pragma once

#include "playback/engine/call.h"

/* Whether a status tells of a fault in queued work, and not of the call that gave it. */
bool hrr_status_is_fault(int32_t status);

/* Reports such a fault, and then returns false. */
bool hrr_status_admit_work(struct hrr_replay_call *call, int32_t status);

/* The call was made. Returns whether it ended as recorded; a difference that counts is reported. */
bool hrr_status_judge(struct hrr_replay_call *call);

/* The call is over, whether made or not. Notes what it did to its thread's last error. */
void hrr_status_follow(struct hrr_replay_call *call);

/* Refuses the call if `status` says that another release than the recorded one rejects its code. */
bool hrr_status_admit_code(struct hrr_replay_call *call, int32_t status);
