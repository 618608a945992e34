#include "playback/engine/values/binding.h"

#include "model/api/slot.h"
#include "model/api/type.h"

#include <hrr/archive.h>
#include <string.h>

const struct hrr_value *hrr_item_for(const struct hrr_replay_call *call,
                                     const struct hrr_type *type, size_t index,
                                     const struct hrr_value *record)
{
    /* No release has moved a parameter, though several have renamed one. */
    if (type == call->signature->arguments && record->kind == HRR_VALUE_RECORD &&
        record->list.count == type->length)
        return &record->list.items[index];

    const struct hrr_value *in_place = hrr_value_at(record, index);
    const char *name = type->fields[index].name;

    if (in_place && in_place->name && strcmp(in_place->name, name) == 0)
        return in_place;
    return hrr_value_find(record, name);
}

bool hrr_enumerator_for(const struct hrr_replay_call *call, const struct hrr_type *type,
                        const struct hrr_value *value, int64_t *number)
{
    const struct hrr_enumerator *enumerator;

    *number = value->integer;
    if (value->kind != HRR_VALUE_ENUM || !value->label || type->shape != HRR_SHAPE_ENUM ||
        call->replay->release == call->replay->recorded_release)
        return true;
    enumerator = hrr_enumerator_by_name(type, value->label);
    if (enumerator)
        *number = enumerator->value;
    return enumerator != NULL;
}

int64_t hrr_tag_for(const struct hrr_slot *slot, int64_t outer)
{
    return slot->field->tag_from ? hrr_slot_tag(slot) : outer;
}
