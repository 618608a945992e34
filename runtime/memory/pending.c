#include "runtime/memory/pending.h"

#include "common/array.h"

bool hrr_pending_add(struct hrr_pending_list *list, const struct hrr_pending *item)
{
    if (!HRR_ARRAY_RESERVE(list->items, list->capacity, list->count + 1)) {
        hrr_capture_out_of_memory();
        return false;
    }
    list->items[list->count++] = *item;
    return true;
}

void hrr_pending_take(struct hrr_pending_list *list, hrr_pending_test *matches, const void *context,
                      struct hrr_pending_list *taken)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!matches(&list->items[i], context) || !hrr_pending_add(taken, &list->items[i]))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

/* Of the rows being downloaded to that meet `start` to `end`, finds the one that starts first. */
static bool first_written(const struct hrr_pending_list *list, uint64_t start, uint64_t end,
                          struct hrr_box *first)
{
    first->start = end;
    for (size_t i = 0; i < list->count; i++) {
        const struct hrr_box *box = &list->items[i].transfer.host;
        uint64_t row;
        if (list->items[i].kind == HRR_PENDING_DOWNLOAD && box->start < end &&
            hrr_box_next_row(box, start, &row) && row < first->start)
            *first = hrr_box_linear(row, box->width);
    }
    return first->start < end;
}

bool hrr_pending_writes(const struct hrr_pending_list *list, uint64_t start, uint64_t end)
{
    struct hrr_box first;
    return first_written(list, start, end, &first);
}

bool hrr_pending_next_quiet(const struct hrr_pending_list *list, const struct hrr_box *box,
                            uint64_t *position, struct hrr_box *part)
{
    uint64_t size = hrr_box_size(box);
    if (*position == 0 && !hrr_pending_writes(list, box->start, box->start + hrr_box_extent(box))) {
        *part = *box;
        *position = size;
        return true;
    }
    while (*position < size) {
        uint64_t start = hrr_box_address(box, *position);
        uint64_t end = start + box->width - *position % box->width;
        struct hrr_box written;
        if (!first_written(list, start, end, &written) || written.start > start) {
            *part = hrr_box_linear(start, written.start - start);
            *position += part->width;
            return true;
        }
        uint64_t written_end = written.start + written.width;
        *position += (written_end < end ? written_end : end) - start;
    }
    return false;
}
