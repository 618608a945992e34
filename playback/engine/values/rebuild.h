/*
 * Turns recorded inputs into native arguments. Fields and enumerators bind by name to the layouts
 * of the loaded runtime, and a value that those cannot express is refused.
 */
#pragma once

#include "playback/engine/call.h"

/* Fills `call->arguments`, which is zeroed, and gives each output room. A repeat's move into it. */
bool hrr_rebuild_arguments(struct hrr_replay_call *call, uint32_t plain_parameters);

/* Fills one field, for a codec that holds ordinary values. */
bool hrr_rebuild_field(struct hrr_replay_call *call, const struct hrr_slot *slot,
                       const struct hrr_value *value);

/* A handle's life ends at the entry of the call that releases it, as its address may be reused. */
void hrr_rebuild_release_handles(struct hrr_replay_call *call);
