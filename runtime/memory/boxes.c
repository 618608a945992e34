#include "runtime/memory/boxes.h"

#include "archive/writer.h"
#include "runtime/readable.h"
#include "runtime/session.h"

bool hrr_box_is_readable(const struct hrr_box *box)
{
    if (hrr_capture_readable(hrr_memory_at(box->start), hrr_box_extent(box)))
        return true;
    /* The gaps between rows need not be mapped. */
    for (uint64_t offset = 0; offset < hrr_box_size(box); offset += box->width)
        if (!hrr_capture_readable(hrr_memory_at(hrr_box_address(box, offset)), box->width))
            return false;
    return true;
}

struct hrr_hash hrr_box_hash(const struct hrr_box *box)
{
    struct hrr_hasher hasher;
    hrr_hasher_start(&hasher);
    for (uint64_t offset = 0; offset < hrr_box_size(box); offset += box->width)
        hrr_hasher_add(&hasher, hrr_memory_at(hrr_box_address(box, offset)), box->width);
    return hrr_hasher_finish(&hasher);
}

bool hrr_box_store(struct hrr_attachment *attachment, const void *bytes)
{
    const struct hrr_box *box = &attachment->box;
    struct hrr_rows rows = {
        .data = bytes,
        .width = box->width,
        .rows = box->rows,
        .row_pitch = box->pitch,
        .slices = box->slices,
        .slice_pitch = box->slice_pitch,
    };
    return hrr_writer_payload_rows(hrr_capture_writer(), &rows, &attachment->data);
}

void hrr_attach(struct hrr_capture_call *call, const struct hrr_attachment *attachment)
{
    hrr_attachment_write(
        hrr_capture_attach(call, hrr_attachment_name_at(attachment, call->returned)), attachment);
}

void hrr_attach_box(struct hrr_capture_call *call, struct hrr_attachment *attachment,
                    const void *bytes)
{
    if (hrr_box_store(attachment, bytes))
        hrr_attach(call, attachment);
}
