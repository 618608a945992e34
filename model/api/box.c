#include "model/api/box.h"

struct hrr_box hrr_box_linear(uint64_t start, uint64_t size)
{
    return (struct hrr_box){
        .start = start, .width = size, .rows = 1, .slices = 1, .pitch = size, .slice_pitch = size};
}

/* The length of `count` pieces of `size` bytes that lie `pitch` apart. */
static bool length_of(uint64_t count, uint64_t pitch, uint64_t size, uint64_t *length)
{
    return (count == 1 || pitch >= size) && !__builtin_mul_overflow(count - 1, pitch, length) &&
           !__builtin_add_overflow(*length, size, length);
}

bool hrr_box_normalize(struct hrr_box *box)
{
    uint64_t slice;
    uint64_t extent;
    if (box->width == 0 || box->rows == 0 || box->slices == 0 ||
        !length_of(box->rows, box->pitch, box->width, &slice) ||
        !length_of(box->slices, box->slice_pitch, slice, &extent) ||
        extent > UINT64_MAX - box->start)
        return false;
    if (box->rows == 1)
        box->pitch = box->width;
    if (box->slices == 1)
        box->slice_pitch = slice;
    if (hrr_box_size(box) == extent)
        *box = hrr_box_linear(box->start, extent);
    return true;
}

bool hrr_box_is_linear(const struct hrr_box *box)
{
    return box->rows == 1 && box->slices == 1;
}

uint64_t hrr_box_size(const struct hrr_box *box)
{
    return box->width * box->rows * box->slices;
}

uint64_t hrr_box_extent(const struct hrr_box *box)
{
    return (box->slices - 1) * box->slice_pitch + (box->rows - 1) * box->pitch + box->width;
}

uint64_t hrr_box_address(const struct hrr_box *box, uint64_t offset)
{
    uint64_t row = offset / box->width;
    return box->start + row / box->rows * box->slice_pitch + row % box->rows * box->pitch +
           offset % box->width;
}

uint64_t hrr_box_offset(const struct hrr_box *box, uint64_t address)
{
    uint64_t slice = (address - box->start) / box->slice_pitch;
    uint64_t within = (address - box->start) % box->slice_pitch;
    return (slice * box->rows + within / box->pitch) * box->width + within % box->pitch;
}

bool hrr_box_next_row(const struct hrr_box *box, uint64_t address, uint64_t *row)
{
    uint64_t distance = address > box->start ? address - box->start : 0;
    if (distance >= hrr_box_extent(box))
        return false;
    uint64_t slice = distance / box->slice_pitch;
    uint64_t within = distance % box->slice_pitch;
    uint64_t index = within / box->pitch + (within % box->pitch >= box->width);
    if (index >= box->rows) {
        slice++;
        index = 0;
    }
    *row = box->start + slice * box->slice_pitch + index * box->pitch;
    return true;
}
