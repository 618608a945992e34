/* Outputs whose size and place no annotation can describe. */
#include "api/slot.h"
#include "api/type.h"
#include "archive/encoder.h"
#include "generated/hrr_api.h"
#include "generated/hrr_capture.h"
#include "runtime/call.h"
#include "runtime/walk.h"

static struct hrr_slot sibling(const struct hrr_slot *slot, unsigned role)
{
    return hrr_slot_by_role(slot->parent, slot->parent_memory, role);
}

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

/* With no sizes given, an answer is as large as hipPointerGetAttribute's to the same question. */
static size_t answer_size(const struct hrr_slot *slot, size_t index)
{
    const struct hrr_signature *single =
        &hrr_capture_release()->signatures[HRR_API_hipPointerGetAttribute];
    struct hrr_slot sizes = sibling(slot, HRR_ROLE_SIZE);
    struct hrr_slot questions = sibling(slot, HRR_ROLE_QUESTIONS);
    const struct hrr_field *arm = NULL;
    size_t size = 0;
    int question = 0;

    if (sizes.field)
        return hrr_capture_read(&size, (size_t *)hrr_slot_pointer(&sizes) + index, sizeof size)
                   ? size
                   : 0;
    if (hrr_capture_read(&question, (int *)hrr_slot_pointer(&questions) + index, sizeof question))
        arm = hrr_union_arm(single->arguments->fields[0].type->element, question);
    return arm ? arm->type->size : 0;
}

void hrr_capture_codec_answer_buffers(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    struct hrr_slot counter = sibling(slot, HRR_ROLE_COUNT);
    const void *const *buffers = hrr_slot_pointer(slot);
    uint64_t count = hrr_slot_load(&counter);

    if (!hrr_walk_follow(call, buffers, count, sizeof *buffers))
        return;
    hrr_put_list(call->encoder);
    for (size_t i = 0; i < count; i++) {
        size_t size = call->returned ? answer_size(slot, i) : 0;

        if (buffers[i] && !call->returned)
            hrr_put_opaque(call->encoder, (uintptr_t)buffers[i]);
        else if (hrr_walk_follow(call, buffers[i], size, 1))
            hrr_put_bytes(call->encoder, buffers[i], size);
    }
    hrr_put_end(call->encoder);
}
