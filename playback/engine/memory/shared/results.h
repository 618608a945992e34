/* Compares the watched bytes that replayed work wrote with the recording's. False is reported. */
#pragma once

#include "playback/engine/memory/boxes.h"
#include "playback/engine/memory/shared/state.h"

/*
 * The program has seen this work end. Unless the call `checks` all watched memory, its results that
 * are not the mirror's are left for later.
 */
bool hrr_results_of_work(struct hrr_replay_call *call, const struct hrr_work *work, bool checks);

/* Whatever work wrote in a range is over. `expected` has its bytes, or if NULL, the mirror does. */
bool hrr_results_in_range(struct hrr_replay_call *call, struct hrr_watched *watched, uint64_t start,
                          uint64_t size, const uint8_t *expected);

/* Takes a download into the mirror, and if it `checks`, compares what no kernel has written over.
 */
bool hrr_results_of_download(struct hrr_replay_call *call, struct hrr_watched *watched,
                             const struct hrr_attachment *download,
                             const struct hrr_live_box *target, bool checks);

/* Counts what the functions above have compared, with one check for each allocation. */
void hrr_results_report(struct hrr_replay_call *call);

/* The allocation at this recorded address is about to end, with results that no call waited for. */
void hrr_results_release(struct hrr_replay_call *call, uint64_t recorded);

/* The same for all of them, since the program has ended. */
void hrr_results_finish(struct hrr_replay_call *call);
