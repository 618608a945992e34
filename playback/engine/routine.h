/*
 * Most calls only ask something, over and over. Once such a call has been through the three phases
 * and has matched, it is routine: it is made from the same bytes again, and if it leaves the same
 * bytes, it has matched again. If it does not, COMPARE says what differs.
 */
#pragma once

#include "playback/engine/call.h"

/* COMPARE, last, for a call that has a `repeat`. */
void hrr_routine_learn(const struct hrr_replay_call *call);

/* What makes the call routine, or NULL. */
struct hrr_repeat *hrr_routine_find(const struct hrr_replay *replay, const struct hrr_lane *lane,
                                    const struct hrr_call *recorded);

/* Makes a call that no other overlaps. On false it has not matched, and `repeat->call` awaits
 * COMPARE. */
bool hrr_routine_make(struct hrr_repeat *repeat, const struct hrr_call *recorded);
