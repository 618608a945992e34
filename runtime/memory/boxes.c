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

struct hrr_encoder *hrr_box_attach_open(struct hrr_capture_call *call, const char *name,
                                        const struct hrr_box *box, const void *bytes, bool changing,
                                        struct hrr_hash *hash)
{
    struct hrr_rows rows = {
        .data = bytes,
        .width = box->width,
        .rows = box->rows,
        .row_pitch = box->pitch,
        .slices = box->slices,
        .slice_pitch = box->slice_pitch,
        .changing = changing,
    };
    struct hrr_payload payload;
    if (!hrr_writer_payload_rows(hrr_capture_writer(), &rows, &payload))
        return NULL;
    *hash = (struct hrr_hash){payload.hash_low, payload.hash_high};

    struct hrr_encoder *encoder = hrr_capture_attach(call, name);
    hrr_put_record(encoder);
    hrr_put_address(hrr_put_key(encoder, "address"), box->start);
    hrr_put_payload(hrr_put_key(encoder, "data"), &payload);
    if (!hrr_box_is_linear(box)) {
        hrr_put_unsigned(hrr_put_key(encoder, "width"), box->width);
        hrr_put_unsigned(hrr_put_key(encoder, "rows"), box->rows);
        hrr_put_unsigned(hrr_put_key(encoder, "pitch"), box->pitch);
        hrr_put_unsigned(hrr_put_key(encoder, "slice_pitch"), box->slice_pitch);
    }
    return encoder;
}

struct hrr_hash hrr_box_attach(struct hrr_capture_call *call, const char *name,
                               const struct hrr_box *box, const void *bytes, bool changing)
{
    struct hrr_hash hash = {0};
    struct hrr_encoder *encoder = hrr_box_attach_open(call, name, box, bytes, changing, &hash);
    if (encoder)
        hrr_put_end(encoder);
    return hash;
}
