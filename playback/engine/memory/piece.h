/* Some of the bytes that the GPU has produced, beside those of the recording. */
#pragma once

#include "model/api/box.h"

#include <stddef.h>

struct hrr_result_piece {
    struct hrr_box box; /* that it is part of, at its recorded address */
    uint64_t live;      /* where that box starts in this run */
    uint64_t offset;    /* among the bytes of the box's rows */
    size_t size;
    uint32_t part; /* tells apart the pieces that one call compares at one address */
    const uint8_t *expected;
    uint8_t *actual; /* a copy, which comparing may change */
};

static inline uint64_t hrr_result_address(const struct hrr_result_piece *piece, size_t offset)
{
    return hrr_box_address(&piece->box, piece->offset + offset);
}
