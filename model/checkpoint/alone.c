#include "model/checkpoint/alone.h"

#include "model/api/type.h"
#include "model/attachments.h"

static const struct hrr_call *become(struct hrr_stand_in *stand_in, const char *api,
                                     size_t input_count)
{
    struct hrr_call *call = &stand_in->call;

    call->api = api;
    call->before = (struct hrr_value){0};
    call->inputs.list.items = stand_in->inputs;
    call->inputs.list.count = input_count;
    call->outputs.list.items = stand_in->outputs;
    call->outputs.list.count = 1;
    return call;
}

/* Imported memory becomes the process's own, and so does an imported event. */
static const struct hrr_call *import(const struct hrr_call *call, const struct hrr_meaning *meaning,
                                     struct hrr_map *imported, struct hrr_stand_in *stand_in)
{
    const struct hrr_field *event =
        hrr_field_by_role(meaning->signature->arguments, HRR_ROLE_EVENT);
    struct hrr_attachment allocated;

    if (event) {
        stand_in->outputs[0] = (struct hrr_value){
            HRR_VALUE_HANDLE,
            .number = hrr_value_number(hrr_value_find(&call->outputs, event->name), 0)};
        return become(stand_in, "hipEventCreate", 1);
    }
    if (!hrr_attachments_find(&call->after, HRR_ATTACHED_ALLOCATED, &allocated) ||
        !hrr_map_insert(imported, allocated.box.start))
        return call;
    stand_in->inputs[1] = (struct hrr_value){HRR_VALUE_UNSIGNED, .number = allocated.box.width};
    stand_in->outputs[0] =
        (struct hrr_value){HRR_VALUE_ADDRESS, "ptr", .number = allocated.box.start};
    return become(stand_in, "hipMalloc", 2);
}

const struct hrr_call *hrr_call_alone(const struct hrr_call *call,
                                      const struct hrr_meaning *meaning, struct hrr_map *imported,
                                      struct hrr_stand_in *stand_in)
{
    if (meaning->effect == HRR_EFFECT_EXPORT)
        return NULL;
    if (meaning->effect != HRR_EFFECT_IMPORT && meaning->effect != HRR_EFFECT_RELEASE)
        return call;

    uint64_t address = hrr_value_number(hrr_meaning_input(meaning, call, HRR_ROLE_ADDRESS), 0);
    *stand_in = (struct hrr_stand_in){.call = *call};
    if (meaning->effect == HRR_EFFECT_IMPORT)
        return hrr_call_succeeded(call) ? import(call, meaning, imported, stand_in) : NULL;
    if (!hrr_call_succeeded(call) || !hrr_map_remove(imported, address))
        return call;
    stand_in->inputs[0] = (struct hrr_value){HRR_VALUE_ADDRESS, .number = address};
    return become(stand_in, "hipFree", 1);
}
