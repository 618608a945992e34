/* Gives the copies and fills in a call's arguments their host memory. */
#pragma once

#include "playback/engine/memory/state.h"

/* Whether addresses in no allocation wait for hrr_copies_prepare(), as they may be pageable. */
bool hrr_copies_may_hold(const struct hrr_replay_call *call);

/* REBUILD, once the arguments are whole. */
bool hrr_copies_prepare(struct hrr_replay_call *call);

/* Writes the call's `upload` attachments. */
bool hrr_uploads_write(struct hrr_replay_call *call);

/* Memory that the runtime does not know, for calls that failed on some or only ask about it. */
void *hrr_foreign_address(void);

/* INVOKE, for a call that has queued copies or fills: tells the tools of each. */
void hrr_copies_tell_tools(struct hrr_replay_call *call);
