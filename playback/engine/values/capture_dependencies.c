/* The nodes that a capturing stream's next one will follow, in an array of the runtime's. */
#include "generated/hrr_playback.h"
#include "model/api/slot.h"
#include "playback/engine/values/handle_lists.h"

bool hrr_replay_codec_capture_dependencies(struct hrr_replay_call *call,
                                           const struct hrr_slot *slot,
                                           const struct hrr_value *value)
{
    const struct hrr_type *parent = slot->parent;
    struct hrr_slot last =
        hrr_slot_of(parent, slot->parent_memory, &parent->fields[parent->length - 1]);
    const size_t *count = hrr_slot_pointer(&last);
    void ***nodes = hrr_slot_pointer(slot);

    if (call->phase == HRR_PHASE_REBUILD) {
        nodes = hrr_replay_scratch(call, sizeof *nodes);
        *(void **)slot->memory = nodes;
        return nodes != NULL;
    }
    if (!count || !nodes || !*nodes)
        return true;
    return hrr_lists_pair(call, HRR_HANDLE_NODE, value, *nodes, *count, true);
}
