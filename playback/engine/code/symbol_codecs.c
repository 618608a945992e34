/* Variables and texture references, which the runtime knows by their host addresses. */
#include "generated/hrr_playback.h"
#include "model/api/slot.h"
#include "playback/engine/code/code.h"
#include "playback/engine/code/store.h"
#include "playback/engine/values/rebuild.h"

#include <stdlib.h>

bool hrr_replay_codec_variable(struct hrr_replay_call *call, const struct hrr_slot *slot,
                               const struct hrr_value *value)
{
    /* The runtime knows this as little as it knew the program's stray pointer. */
    static const char unregistered;
    const void *symbol = &unregistered;

    if (call->phase != HRR_PHASE_REBUILD)
        return true;
    if (value->kind == HRR_VALUE_VARIABLE)
        symbol = hrr_code_symbol(call->replay->code, value->number);
    else if (call->recorded_status == 0)
        symbol = NULL;
    *(const void **)slot->memory = symbol;
    return symbol || hrr_replay_refuse(call,
                                       "its %s is not a device variable whose code the archive "
                                       "holds: check what the program passes there",
                                       slot->field->name);
}

/* NULL is reported. A reference that no call returned is the program's own, and gets a stand-in. */
static void *find_reference(struct hrr_replay_call *call, const struct hrr_slot *slot,
                            const struct hrr_value *reference)
{
    struct hrr_code *code = call->replay->code;
    struct hrr_map_entry *entry;
    void *symbol = NULL;

    if (reference->kind == HRR_VALUE_VARIABLE) {
        struct hrr_slot found = *slot;

        found.memory = &symbol;
        hrr_replay_codec_variable(call, &found, reference);
        return symbol;
    }
    entry = hrr_map_insert(&code->texture_references, hrr_value_number(reference, 0));
    if (entry && !entry->pointer)
        entry->pointer = calloc(1, slot->field->type->element->size);
    if (!entry || !entry->pointer)
        hrr_replay_fail_memory(call);
    return entry ? entry->pointer : NULL;
}

/* The program sets these fields itself, with no call. The texture object is the runtime's. */
static bool restore_state(struct hrr_replay_call *call, const struct hrr_type *type, void *live,
                          const struct hrr_value *state)
{
    for (size_t i = 0; i < type->length; i++) {
        struct hrr_slot field = hrr_slot_of(type, live, &type->fields[i]);

        if (field.field->type->shape != HRR_SHAPE_HANDLE &&
            !hrr_rebuild_field(call, &field, hrr_value_find(state, field.field->name)))
            return false;
    }
    return true;
}

static bool receive_reference(struct hrr_replay_call *call, const struct hrr_slot *slot,
                              const struct hrr_value *reference)
{
    void **received = hrr_slot_pointer(slot);

    if (call->phase == HRR_PHASE_REBUILD) {
        *(void **)slot->memory = hrr_replay_scratch(call, sizeof(void *));
        return hrr_slot_pointer(slot) != NULL;
    }
    if (!received || !reference || reference->kind != HRR_VALUE_OPAQUE)
        return true;
    return hrr_map_put(&call->replay->code->texture_references, reference->number, *received) ||
           hrr_replay_fail_memory(call);
}

bool hrr_replay_codec_texture_reference(struct hrr_replay_call *call, const struct hrr_slot *slot,
                                        const struct hrr_value *value)
{
    const struct hrr_value *reference = hrr_value_find(value, "reference");
    void *live;

    if (slot->field->flags & HRR_FIELD_OUT)
        return receive_reference(call, slot, reference ? reference : value);
    if (!reference)
        return hrr_replay_refuse(
            call, "its %s could not be read while recording: check what the program passes there",
            slot->field->name);
    live = find_reference(call, slot, reference);
    *(void **)slot->memory = live;
    return live &&
           restore_state(call, slot->field->type->element, live, hrr_value_find(value, "state"));
}
