/* The answers depend on the machine, so only which buffers the program gave is recorded. */
#include "archive/encoder.h"
#include "generated/hrr_api.h"
#include "generated/hrr_capture.h"
#include "model/api/slot.h"
#include "runtime/call.h"
#include "runtime/readable.h"

void hrr_capture_codec_answer_buffers(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    void *const *buffers = hrr_slot_pointer(slot);
    struct hrr_slot counter = hrr_slot_by_role(slot->parent, slot->parent_memory, HRR_ROLE_COUNT);
    uint64_t count = hrr_slot_load(&counter);
    if (!buffers) {
        hrr_put_null(call->encoder);
    } else if (count > UINT16_MAX || !hrr_capture_readable(buffers, count * sizeof *buffers)) {
        hrr_put_unreadable(call->encoder, (uintptr_t)buffers);
    } else {
        hrr_put_list(call->encoder);
        for (uint64_t i = 0; i < count; i++)
            hrr_put_opaque(call->encoder, (uintptr_t)buffers[i]);
        hrr_put_end(call->encoder);
    }
}
