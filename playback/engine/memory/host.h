/* Acts on the attachments that are about host memory (docs/notes.md), but for uploads. */
#pragma once

#include "playback/engine/memory/state.h"

/* REBUILD: makes the CPU's writes. */
bool hrr_host_enter(struct hrr_replay_call *call);

/* COMPARE: takes in the results, and if `checks`, compares them with this run's. */
bool hrr_host_return(struct hrr_replay_call *call, bool checks);

/* COMPARE, for a call that was made: notes where its work lies, if that reaches host memory. */
void hrr_host_mark(struct hrr_replay_call *call);

/* Forgets that work, before the runtime ends the streams that it was on. */
void hrr_host_forget_marks(struct hrr_replay_memory *memory);
