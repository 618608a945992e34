#include "runtime/memory/pending.h"

#include "common/arithmetic.h"
#include "common/array.h"
#include "runtime/session.h"

static void cover(struct hrr_pending_list *list, const struct hrr_box *box)
{
    uint64_t start = box->start;
    uint64_t end = start + hrr_box_extent(box);
    const struct hrr_range *other;
    while ((other = hrr_range_map_overlap(&list->cover, start, end - start))) {
        if (other->start <= start && end <= other->start + other->size)
            return;
        end = hrr_greater(other->start + other->size, end);
        start = hrr_lesser(other->start, start);
        hrr_range_map_remove(&list->cover, other->start);
    }
    if (!hrr_range_map_insert(&list->cover, start, end - start, NULL, NULL))
        hrr_capture_out_of_memory();
}

bool hrr_pending_add(struct hrr_pending_list *list, const struct hrr_pending *item)
{
    if (!HRR_ARRAY_RESERVE(list->items, list->capacity, list->count + 1)) {
        hrr_capture_out_of_memory();
        return false;
    }
    list->items[list->count++] = *item;
    list->owned++;
    cover(list, &item->transfer.host);
    return true;
}

size_t hrr_pending_first_owned(const struct hrr_pending_list *list)
{
    size_t first = list->count;
    for (size_t left = list->owned; left;)
        left -= list->items[--first].owner != NULL;
    return first;
}

bool hrr_pending_queue(struct hrr_pending_list *list, const struct hrr_capture_call *owner,
                       struct hrr_old_ticket ticket, uint64_t stream)
{
    size_t owned = list->owned;
    for (size_t i = hrr_pending_first_owned(list); i < list->count; i++) {
        struct hrr_pending *item = &list->items[i];
        if (item->owner == owner) {
            item->owner = NULL;
            item->ticket = ticket;
            item->stream = stream;
            list->owned--;
        }
    }
    return list->owned != owned;
}

void hrr_pending_take(struct hrr_pending_list *list, size_t first, hrr_pending_taker *takes,
                      void *context)
{
    size_t kept = first;
    for (size_t i = first; i < list->count; i++) {
        if (takes(&list->items[i], context))
            list->owned -= list->items[i].owner != NULL;
        else if (kept++ != i)
            list->items[kept - 1] = list->items[i];
    }
    list->stale += list->count - kept;
    list->count = kept;
    if (list->stale <= list->count)
        return;
    hrr_range_map_free(&list->cover);
    list->stale = 0;
    for (size_t i = 0; i < list->count; i++)
        cover(list, &list->items[i].transfer.host);
}

bool hrr_pending_may_touch(const struct hrr_pending_list *list, const struct hrr_box *box)
{
    return hrr_range_map_overlap(&list->cover, box->start, hrr_box_extent(box)) != NULL;
}

/* Of the rows of all items that meet `start` to `end`, finds the one that starts first. */
static bool first_row(const struct hrr_pending_list *list, uint64_t start, uint64_t end,
                      struct hrr_box *first)
{
    first->start = end;
    for (size_t i = 0; i < list->count; i++) {
        const struct hrr_box *box = &list->items[i].transfer.host;
        uint64_t row;
        if (box->start < end && hrr_box_next_row(box, start, &row) && row < first->start)
            *first = hrr_box_linear(row, box->width);
    }
    return first->start < end;
}

bool hrr_pending_touches(const struct hrr_pending_list *list, const struct hrr_box *box)
{
    struct hrr_box first;
    return hrr_pending_may_touch(list, box) &&
           first_row(list, box->start, box->start + hrr_box_extent(box), &first);
}

bool hrr_pending_next_quiet(const struct hrr_pending_list *list, const struct hrr_box *box,
                            uint64_t *position, struct hrr_box *part)
{
    uint64_t size = hrr_box_size(box);
    if (*position == 0 && !hrr_pending_touches(list, box)) {
        *part = *box;
        *position = size;
        return true;
    }
    while (*position < size) {
        uint64_t start = hrr_box_address(box, *position);
        uint64_t end = start + box->width - *position % box->width;
        struct hrr_box row;
        if (!first_row(list, start, end, &row) || row.start > start) {
            *part = hrr_box_linear(start, row.start - start);
            *position += part->width;
            return true;
        }
        uint64_t row_end = row.start + row.width;
        *position += hrr_lesser(row_end, end) - start;
    }
    return false;
}
