#include "playback/engine/memory/copies.h"

#include "common/array.h"
#include "model/api/copy.h"
#include "model/api/slot.h"
#include "model/api/type.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/boxes.h"
#include "playback/engine/memory/pointers.h"
#include "playback/engine/tool.h"

#include <string.h>

enum {
    UNWRITTEN = 0xA5,      /* so that a copy which writes nothing cannot pass for zeros */
    LARGEST_GAPS = 1 << 20 /* in staging; a window's gaps take no memory */
};

struct preparation {
    struct hrr_replay_call *call;
    struct hrr_memory_call *state;
    bool lasting;
    bool failed;
};

void *hrr_foreign_address(void)
{
    static uint64_t foreign[512];
    return foreign;
}

bool hrr_copies_may_hold(const struct hrr_replay_call *call)
{
    unsigned effect = call->function->effect;
    return effect == HRR_EFFECT_COPY || effect == HRR_EFFECT_FILL ||
           effect == HRR_EFFECT_ADD_NODE || effect == HRR_EFFECT_SET_NODE;
}

static void describe_array(void *array, struct hrr_channel_format *format)
{
    HRR_HIP(hipGetChannelDesc, format, array);
}

static uint8_t *stand_in(struct preparation *preparation, const struct hrr_box *box, bool written)
{
    struct hrr_replay_call *call = preparation->call;
    uint64_t extent = hrr_box_extent(box);
    if (preparation->lasting || extent - hrr_box_size(box) > LARGEST_GAPS)
        return hrr_windows_get(&call->replay->memory->windows, box->start, extent);
    /* The same alignment takes the runtime down the same path. */
    enum {
        ALIGNMENT = 64
    };
    uint8_t *bytes = hrr_replay_scratch(call, extent + ALIGNMENT);
    if (!bytes)
        return NULL;
    bytes += (box->start - (uintptr_t)bytes) % ALIGNMENT;
    if (written)
        memset(bytes, UNWRITTEN, extent);
    *(written ? &preparation->state->download : &preparation->state->upload) =
        (struct hrr_staging){box->start, extent, bytes};
    return bytes;
}

static bool has_attachment(const struct hrr_call *recorded, enum hrr_attachment_kind kind)
{
    return hrr_attachments_have(&recorded->before, kind) ||
           hrr_attachments_have(&recorded->after, kind);
}

/* Capture could read the memory if it attached its bytes, or said that they would come later. */
static bool was_pageable(const struct hrr_replay_call *call, bool written)
{
    const struct hrr_call *recorded = call->recorded;
    return call->parent || !recorded->returned || has_attachment(recorded, HRR_ATTACHED_DEFERRED) ||
           (written ? hrr_attachments_have(&recorded->after, HRR_ATTACHED_DOWNLOAD)
                    : has_attachment(recorded, HRR_ATTACHED_UPLOAD));
}

static void guard_bounds(const struct preparation *preparation, const struct hrr_box *box)
{
    const struct hrr_replay_call *call = preparation->call;
    const struct hrr_counterpart *allocation =
        hrr_counterparts_resolve(&call->replay->memory->allocations, box->start);
    if (call->recorded_status != HRR_HIP_SUCCESS && box->width && allocation &&
        allocation->from_pools &&
        !hrr_allocation_contains(&allocation->recorded, box->start, hrr_box_extent(box)))
        preparation->state->must_fail = true;
}

static void prepare_side(struct preparation *preparation, const struct hrr_copy_side *side,
                         bool written)
{
    if (side->kind != HRR_SIDE_ADDRESS)
        return;
    struct hrr_replay_call *call = preparation->call;
    uint64_t address = (uintptr_t)*side->pointer;
    struct hrr_map_entry *stray = hrr_map_find(&preparation->state->unresolved, address);
    if (!stray) {
        guard_bounds(preparation, &side->box);
        return;
    }
    bool succeeded = call->recorded_status == HRR_HIP_SUCCESS;
    if (side->box.width && succeeded && !was_pageable(call, written))
        return;
    stray->number = true;
    uint8_t *first = side->box.width ? stand_in(preparation, &side->box, written) : NULL;
    if (first)
        *side->pointer = hrr_pointer_to((uintptr_t)first - (side->box.start - address));
    else if (side->box.width == 0)
        *side->pointer = hrr_foreign_address();
    else if (succeeded)
        preparation->failed = true;
    else
        preparation->state->must_fail = true;
}

static void prepare_copy(const struct hrr_copy *copy, void *context)
{
    prepare_side(context, &copy->from, false);
    prepare_side(context, &copy->to, true);
}

static bool is_batch(const struct hrr_type *arguments)
{
    const struct hrr_field *to = hrr_field_by_role(arguments, HRR_ROLE_TO);
    return hrr_field_by_role(arguments, HRR_ROLE_BATCH) || (to && hrr_field_is_counted(to));
}

/* A copy through a wild pointer could overwrite anything, so it is left out. A node must stay. */
static bool judge_unresolved(struct hrr_replay_call *call, const struct hrr_map *unresolved)
{
    bool resolved = true;
    for (const struct hrr_map_entry *stray = NULL; (stray = hrr_map_next(unresolved, stray));) {
        if (!stray->number && call->recorded_status == HRR_HIP_SUCCESS) {
            hrr_memory_unresolved(call, "an address that it takes", stray->key);
            resolved = false;
        }
    }
    return resolved ||
           (call->function->effect != HRR_EFFECT_COPY && call->function->effect != HRR_EFFECT_FILL);
}

bool hrr_copies_prepare(struct hrr_replay_call *call)
{
    if (!call->memory && call->recorded_status == HRR_HIP_SUCCESS)
        return true;
    struct preparation preparation = {
        .call = call,
        .state = hrr_memory_call_of(call),
        .lasting = call->function->effect != HRR_EFFECT_COPY || call->parent ||
                   call->recorded_status != HRR_HIP_SUCCESS || !call->recorded->returned ||
                   is_batch(call->signature->arguments) ||
                   has_attachment(call->recorded, HRR_ATTACHED_DEFERRED),
    };
    if (!preparation.state)
        return false;
    struct hrr_copy_reader reader = {NULL, describe_array, prepare_copy, &preparation};
    hrr_copies_visit(call->signature->arguments, call->arguments, &reader);
    if (preparation.failed)
        return hrr_replay_fail_memory(call);
    return judge_unresolved(call, &preparation.state->unresolved);
}

static void tell_copy(const struct hrr_copy *copy, void *call)
{
    hrr_tools_notify(HRR_ON_COPY, (struct hrr_event){.call = call, .copy = copy});
}

void hrr_copies_tell_tools(struct hrr_replay_call *call)
{
    hrr_copies_visit(call->signature->arguments, call->arguments,
                     &(struct hrr_copy_reader){NULL, describe_array, tell_copy, call});
}

static bool write_upload(struct hrr_replay_call *call, const struct hrr_value *value)
{
    const struct hrr_memory_call *state = call->memory;
    const struct hrr_staging *staging = state ? &state->upload : NULL;
    struct hrr_live_box target;
    struct hrr_attachment upload;
    if (!hrr_attachment_read(value, &upload))
        return hrr_memory_damaged(call, value->name);
    if (!hrr_box_locate(call, &upload, staging, &target))
        return false;
    hrr_box_tell_change(call, &target);
    if (!staging || target.live != staging->bytes || !hrr_box_is_linear(&target.box))
        return hrr_box_write(call, &target);
    if (!hrr_replay_read_payload(call, target.payload, target.live))
        return false;
    hrr_pointers_translate(call, target.live, target.payload->size);
    return true;
}

static bool write_uploads(struct hrr_replay_call *call, const struct hrr_value *attachments)
{
    for (const struct hrr_value *upload = NULL;
         (upload = hrr_attachments_next(attachments, HRR_ATTACHED_UPLOAD, upload));)
        if (!write_upload(call, upload))
            return false;
    return true;
}

bool hrr_uploads_write(struct hrr_replay_call *call)
{
    return write_uploads(call, &call->recorded->before) &&
           write_uploads(call, &call->recorded->after);
}
