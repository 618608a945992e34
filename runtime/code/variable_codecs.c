/* The program's stand-ins for device variables. */
#include "archive/encoder.h"
#include "generated/hrr_capture.h"
#include "model/api/slot.h"
#include "runtime/call.h"
#include "runtime/code/variable.h"
#include "runtime/walk.h"

static void put_symbol(struct hrr_capture_call *call, const void *symbol)
{
    const struct hrr_capture_variable *variable =
        symbol ? hrr_capture_variable_find(symbol, call->device) : NULL;

    if (variable)
        hrr_put_variable(call->encoder, variable->id);
    else if (symbol)
        hrr_put_opaque(call->encoder, (uintptr_t)symbol);
    else
        hrr_put_null(call->encoder);
}

void hrr_capture_codec_variable(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    put_symbol(call, hrr_slot_pointer(slot));
}

void hrr_capture_codec_texture_reference(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    const struct hrr_type *type = slot->field->type->element;
    void *reference = hrr_slot_pointer(slot);

    if (slot->field->flags & HRR_FIELD_OUT) {
        if (!hrr_walk_follow(call, reference, 1, sizeof reference))
            return;
        reference = *(void **)reference;
    }
    if (!hrr_walk_follow(call, reference, 1, type ? type->size : 1))
        return;
    hrr_put_record(call->encoder);
    hrr_put_key(call->encoder, "reference");
    put_symbol(call, reference);
    if (type) {
        hrr_put_key(call->encoder, "state");
        hrr_walk_value(call, type, reference);
    }
    hrr_put_end(call->encoder);
}
