#include "playback/engine/memory/boxes.h"

#include "archive/notes.h"
#include "common/arithmetic.h"
#include "playback/engine/memory/pointers.h"

#include <stdlib.h>
#include <string.h>

static bool parse(const struct hrr_value *attachment, struct hrr_live_box *found)
{
    struct hrr_box *box = &found->box;
    found->payload = hrr_value_payload(hrr_value_find(attachment, "data"));
    if (!found->payload)
        return false;
    *box = hrr_box_linear(hrr_note_number(attachment, "address"), found->payload->size);
    if (hrr_value_find(attachment, "width")) {
        box->width = hrr_note_number(attachment, "width");
        box->rows = hrr_note_number(attachment, "rows");
        box->pitch = hrr_note_number(attachment, "pitch");
        box->slice_pitch = hrr_note_number(attachment, "slice_pitch");
        box->slices = box->width && box->rows ? found->payload->size / box->width / box->rows : 0;
    }
    return hrr_box_normalize(box) && hrr_box_size(box) == found->payload->size;
}

bool hrr_box_locate(struct hrr_replay_call *call, const struct hrr_value *attachment,
                    const struct hrr_staging *staging, struct hrr_live_box *found)
{
    struct hrr_replay_memory *memory = call->replay->memory;
    *found = (struct hrr_live_box){0};
    if (!parse(attachment, found))
        return hrr_memory_damaged(call, attachment);
    uint64_t start = found->box.start;
    uint64_t extent = hrr_box_extent(&found->box);
    if (staging && start - staging->recorded < staging->size &&
        extent <= staging->size - (start - staging->recorded)) {
        found->live = staging->bytes + (start - staging->recorded);
        return true;
    }
    struct hrr_allocation *allocation = hrr_allocations_find(&memory->allocations, start);
    if (allocation && allocation->origin.host && hrr_allocation_holds(allocation, start, extent)) {
        found->allocation = allocation;
        found->live = hrr_pointer_to(hrr_allocation_live(allocation, start));
        if (allocation->mirror)
            found->mirror = allocation->mirror + (start - allocation->origin.recorded);
        return true;
    }
    found->live = hrr_windows_get(&memory->windows, start, extent);
    return found->live || hrr_memory_damaged(call, attachment);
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
    uint8_t *piece; /* NULL to leave live memory alone */
};

/* Earlier copies may still be reading these same bytes, so they never see a recorded pointer. */
static bool write_piece(const void *data, size_t size, uint64_t offset, void *context,
                        struct hrr_error *error)
{
    const struct writing *writing = context;
    const struct hrr_live_box *target = writing->target;
    (void)error;
    if (target->mirror)
        hrr_box_scatter(&target->box, target->mirror, offset, data, size);
    if (writing->piece) {
        memcpy(writing->piece, data, size);
        hrr_pointers_translate(writing->call, writing->piece, size);
        hrr_box_scatter(&target->box, target->live, offset, writing->piece, size);
    }
    return true;
}

static bool stream(struct writing *writing)
{
    struct hrr_replay_call *call = writing->call;
    struct hrr_error error;
    return hrr_payload_stream(call->replay->process, writing->target->payload, write_piece, writing,
                              &error) ||
           hrr_replay_fail(call, &error);
}

bool hrr_box_reflect(struct hrr_replay_call *call, const struct hrr_live_box *target)
{
    return !target->mirror || stream(&(struct writing){call, target, NULL});
}

bool hrr_box_write(struct hrr_replay_call *call, const struct hrr_live_box *target)
{
    uint64_t size = target->payload->size;
    uint8_t *piece = malloc(hrr_lesser(size, HRR_PAYLOAD_PIECE));
    if (!piece)
        return hrr_replay_fail_memory(call);
    bool written = stream(&(struct writing){call, target, piece});
    free(piece);
    return written;
}
