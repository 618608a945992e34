/* The calls that make, end and measure memory, phase by phase. */
#pragma once

#include "model/attachments.h"
#include "playback/engine/memory/state.h"

/* REBUILD */
void hrr_allocator_prepare(struct hrr_replay_call *call);
bool hrr_release_prepare(struct hrr_replay_call *call);

/* INVOKE */
bool hrr_allocator_invoke(struct hrr_replay_call *call);
void hrr_release_invoke(struct hrr_replay_call *call);
void hrr_measure_invoke(struct hrr_replay_call *call);
void hrr_reset_invoke(struct hrr_replay_call *call);

/* COMPARE */
bool hrr_allocator_bind(struct hrr_replay_call *call);
void hrr_release_finish(struct hrr_replay_call *call);
void hrr_mapping_finish(struct hrr_replay_call *call);
void hrr_reset_finish(struct hrr_replay_call *call);

/* Either: acts on a `managed_variable` attachment. */
bool hrr_managed_variable_bind(struct hrr_replay_call *call,
                               const struct hrr_attachment *attachment);
