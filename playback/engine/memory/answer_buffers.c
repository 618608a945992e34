#include "generated/hrr_playback.h"
#include "model/api/slot.h"
#include "playback/engine/memory/state.h"

#define LEAST_ROOM 64 /* for an answer whose size is not given */
#define MOST_ROOM (1U << 20)

bool hrr_replay_codec_answer_buffers(struct hrr_replay_call *call, const struct hrr_slot *slot,
                                     const struct hrr_value *value)
{
    if (call->phase != HRR_PHASE_REBUILD || value->kind == HRR_VALUE_NULL)
        return true;
    size_t count = hrr_value_count(value);
    if (value->kind != HRR_VALUE_LIST ||
        count != hrr_value_number(hrr_replay_recorded(call, HRR_ROLE_COUNT), 0))
        return hrr_replay_refuse(call, "the recording could not read its list of buffers");
    void **buffers = hrr_replay_scratch(call, (count + 1) * sizeof *buffers);
    if (!buffers)
        return false;
    const struct hrr_value *sizes = hrr_replay_recorded(call, HRR_ROLE_SIZE);
    for (size_t i = 0; i < count; i++) {
        uint64_t size = hrr_value_number(hrr_value_at(sizes, i), 0);
        if (size > MOST_ROOM)
            return hrr_replay_refuse(call, "it asks for an answer of more than 1 MiB, which is "
                                           "replay's limit: leave it out with --drop");
        if (hrr_value_number(hrr_value_at(value, i), 0) &&
            !(buffers[i] = hrr_replay_scratch(call, size + LEAST_ROOM)))
            return false;
    }
    *(void ***)slot->memory = buffers;
    return true;
}
