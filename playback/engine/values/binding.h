/* Which recorded value belongs to which field of the loaded runtime. */
#pragma once

#include "playback/engine/call.h"

/* The item of `record` for field `index` of `type`, or NULL. */
const struct hrr_value *hrr_item_for(const struct hrr_replay_call *call,
                                     const struct hrr_type *type, size_t index,
                                     const struct hrr_value *record);

/* The loaded runtime's number for a recorded enumerator. False if it has none of that name. */
bool hrr_enumerator_for(const struct hrr_replay_call *call, const struct hrr_type *type,
                        const struct hrr_value *value, int64_t *number);

/* The tag that chooses the arm of a union in or behind `slot`; `outer` if the slot names none. */
int64_t hrr_tag_for(const struct hrr_slot *slot, int64_t outer);

static inline bool hrr_is_recorded(const struct hrr_value *value)
{
    return value && value->kind != HRR_VALUE_ABSENT;
}
