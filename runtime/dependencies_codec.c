#include "archive/encoder.h"
#include "generated/hrr_api.h"
#include "generated/hrr_capture.h"
#include "model/api/slot.h"
#include "runtime/call.h"
#include "runtime/readable.h"
#include "runtime/walk.h"

/* The runtime points to an array of its own, and counts it in the last parameter. */
void hrr_capture_codec_capture_dependencies(struct hrr_capture_call *call,
                                            const struct hrr_slot *slot)
{
    const struct hrr_field *last = &slot->parent->fields[slot->parent->length - 1];
    struct hrr_slot counter = hrr_slot_of(slot->parent, slot->parent_memory, last);
    const uintptr_t *const *answer = hrr_slot_pointer(slot);
    size_t count = 0;

    if (!hrr_walk_follow(call, answer, 1, sizeof *answer))
        return;
    if (!hrr_capture_read(&count, hrr_slot_pointer(&counter), sizeof count))
        count = 0;
    if (count && !hrr_walk_follow(call, *answer, count, sizeof **answer))
        return;
    hrr_put_list(call->encoder);
    for (size_t i = 0; i < count; i++) {
        hrr_put_label(call->encoder, hrr_handle_kinds[HRR_HANDLE_NODE].name);
        hrr_put_handle(call->encoder, (*answer)[i]);
    }
    hrr_put_end(call->encoder);
}
