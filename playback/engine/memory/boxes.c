#include "playback/engine/memory/boxes.h"

#include "common/arithmetic.h"
#include "playback/engine/memory/pointers.h"

#include "playback/engine/tool.h"
#include <stdlib.h>
#include <string.h>

bool hrr_box_locate(struct hrr_replay_call *call, const struct hrr_attachment *attachment,
                    const struct hrr_staging *staging, struct hrr_live_box *found)
{
    struct hrr_replay_memory *memory = call->replay->memory;
    *found = (struct hrr_live_box){.box = attachment->box, .payload = &attachment->data};
    uint64_t start = found->box.start;
    uint64_t extent = hrr_box_extent(&found->box);
    if (staging && start - staging->recorded < staging->size &&
        extent <= staging->size - (start - staging->recorded)) {
        found->live = staging->bytes + (start - staging->recorded);
        return true;
    }
    struct hrr_counterpart *allocation = hrr_counterparts_find(&memory->allocations, start);
    if (allocation && allocation->recorded.host &&
        hrr_allocation_contains(&allocation->recorded, start, extent)) {
        found->allocation = allocation;
        found->live = hrr_pointer_to(hrr_counterpart_live(allocation, start));
        return true;
    }
    found->live = hrr_windows_get(&memory->windows, start, extent);
    return found->live || hrr_memory_damaged(call, hrr_attachment_name(attachment->kind));
}

/* The bytes from `offset` to the end of its row, but no more than `size`. */
static size_t row_part(const struct hrr_box *box, uint64_t offset, size_t size)
{
    return hrr_lesser(box->width - offset % box->width, size);
}

void hrr_box_scatter(const struct hrr_box *box, uint8_t *first, uint64_t offset, const void *packed,
                     size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        part = row_part(box, offset + done, size - done);
        memcpy(first + (hrr_box_address(box, offset + done) - box->start),
               (const uint8_t *)packed + done, part);
    }
}

void hrr_box_gather(const struct hrr_box *box, const uint8_t *first, uint64_t offset, void *packed,
                    size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        part = row_part(box, offset + done, size - done);
        memcpy((uint8_t *)packed + done, first + (hrr_box_address(box, offset + done) - box->start),
               part);
    }
}

struct writing {
    struct hrr_replay_call *call;
    const struct hrr_live_box *target;
    uint8_t *piece;
};

/* Earlier copies may still be reading these same bytes, so they never see a recorded pointer. */
static bool write_piece(const void *data, size_t size, uint64_t offset, void *context,
                        struct hrr_error *error)
{
    const struct writing *writing = context;
    const struct hrr_live_box *target = writing->target;
    (void)error;
    memcpy(writing->piece, data, size);
    hrr_pointers_translate(writing->call, writing->piece, size);
    hrr_box_scatter(&target->box, target->live, offset, writing->piece, size);
    return true;
}

bool hrr_box_write(struct hrr_replay_call *call, const struct hrr_live_box *target)
{
    uint64_t size = target->payload->size;
    uint8_t *piece = malloc(hrr_lesser(size, HRR_PAYLOAD_PIECE));
    if (!piece)
        return hrr_replay_fail_memory(call);
    struct hrr_error error;
    bool written = hrr_payload_stream(call->replay->process, target->payload, write_piece,
                                      &(struct writing){call, target, piece}, &error);
    free(piece);
    return written || hrr_replay_fail(call, &error);
}

/* Damage is reported when the box is written. */
void hrr_box_tell_change(struct hrr_replay_call *call, const struct hrr_live_box *target)
{
    if (!call->replay->tools || !target->allocation || !hrr_box_is_linear(&target->box))
        return;

    uint8_t *bytes = hrr_payload_load(call->replay->process, target->payload, NULL);
    size_t offset = 0;
    if (!bytes)
        return;
    hrr_pointers_translate(call, bytes, target->payload->size);
    while (offset < target->payload->size && bytes[offset] == target->live[offset])
        offset++;
    free(bytes);
    if (offset < target->payload->size)
        hrr_tools_notify(HRR_ON_HOST_WRITE,
                         (struct hrr_event){.call = call,
                                            .address = (uintptr_t)target->live + offset,
                                            .index = call->recorded->index});
}
