/* The worker's part in finding out why data differs: see playback/witness.h. */
#pragma once

#include "common/tolerance.h"
#include "playback/engine/call.h"
#include "playback/engine/memory/piece.h"

/* Has the software GPU make this pass's variation. Call it before the runtime is loaded. */
void hrr_probe_start(const struct hrr_replay *replay);

/* Unless the pass has a witness, samples what differs in the piece from `first` on. */
void hrr_witness_take(struct hrr_replay_call *call, const struct hrr_result_piece *piece,
                      const struct hrr_tolerance *tolerance, size_t first);

/* If the pass is a probe and this piece holds its witness, notes whether that has changed. */
void hrr_probe_look(struct hrr_replay_call *call, const struct hrr_result_piece *piece);

/* Both at once, for something that differs and is no memory, given as a hash of it. */
void hrr_witness_digest(struct hrr_replay *replay, uint64_t index, uint64_t digest);
