/*
 * Bytes that nothing wrote, such as padding, are no result. After a mismatch, two probes give new
 * device memory two different fills, and note which bytes of each result still hold them. Later
 * passes leave those bytes out. Probes run the original kernels, so a replacement hides nothing.
 */
#pragma once

#include "playback/engine/call.h"
#include "playback/engine/memory/origin.h"
#include "playback/engine/memory/piece.h"

struct hrr_unwritten;

/* Reads what earlier probes noted. NULL on failure. */
struct hrr_unwritten *hrr_unwritten_new(struct hrr_replay *replay);

/* The rest are for COMPARE. This one gives the byte to fill a new allocation with, or 0 for none.
 */
uint8_t hrr_unwritten_allocate(struct hrr_unwritten *unwritten, struct hrr_replay_call *call,
                               const struct hrr_allocation_origin *origin, bool is_pooled);

/* For a call that succeeded, and may copy or fill, before its results are compared. */
bool hrr_unwritten_follow(struct hrr_unwritten *unwritten, struct hrr_replay_call *call);

/* Makes the bytes that nothing wrote equal to the recorded ones. */
void hrr_unwritten_leave_out(struct hrr_unwritten *unwritten, struct hrr_replay_call *call,
                             const struct hrr_result_piece *piece);

/* Says how many were left out. */
void hrr_unwritten_finish(const struct hrr_unwritten *unwritten, struct hrr_replay *replay);
