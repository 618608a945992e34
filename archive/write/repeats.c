#include "archive/write/repeats.h"

#include <errno.h>
#include <stdlib.h>

void hrr_repeats_free(struct hrr_repeats *repeats)
{
    for (size_t i = 0; repeats && i < HRR_REPEAT_SLOTS; i++)
        free(repeats->slots[i].call);
    free(repeats);
}

/* Without memory, the call is merely written in full again. */
static bool remember(struct hrr_repeat_slot *slot, const struct hrr_encoded_call *call)
{
    static _Atomic uint64_t last_serial;
    const struct hrr_encoder *inputs = &call->inputs, *outputs = &call->outputs;
    int saved_errno = errno;
    struct hrr_written_call *written =
        realloc(slot->call, sizeof *written + inputs->size + outputs->size);

    errno = saved_errno;
    if (!written)
        return false;
    *written = (struct hrr_written_call){.serial = ++last_serial,
                                         .function = call->function,
                                         .input_size = (uint16_t)inputs->size,
                                         .output_size = (uint16_t)outputs->size,
                                         .local = call->local};
    if (inputs->size > 0)
        memcpy(written->bytes, inputs->data, inputs->size);
    if (outputs->size > 0)
        memcpy(written->bytes + inputs->size, outputs->data, outputs->size);
    *slot = (struct hrr_repeat_slot){.call = written};
    return true;
}

bool hrr_repeats_offer(struct hrr_repeat_slot *slot, const struct hrr_encoded_call *call)
{
    uint64_t hash;

    if (call->inputs.size + call->outputs.size > HRR_LIMIT_REPEAT_SIZE)
        return false;
    hash = (uint64_t)hrr_check(call->inputs.data, call->inputs.size, call->function) << 32 |
           hrr_check(call->outputs.data, call->outputs.size, 0);
    if (slot->candidate == hash)
        return remember(slot, call);
    slot->candidate = hash;
    return false;
}
