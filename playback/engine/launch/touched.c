#include "playback/engine/launch/touched.h"

#include "common/arithmetic.h"

#include <stdlib.h>
#include <string.h>

struct page {
    bool is_written;
    bool comes_with_launch;
    uint8_t bytes[];
};

static struct page *add_page(struct hrr_snapshot *snapshot, const struct hrr_touch *touch)
{
    struct page *page = malloc(sizeof *page + touch->size);

    if (!page || !hrr_range_map_insert(&snapshot->pages, touch->address, touch->size, page, NULL)) {
        free(page);
        return NULL;
    }
    *page = (struct page){.comes_with_launch = touch->comes_with_launch};
    memcpy(page->bytes, touch->bytes, touch->size);
    return page;
}

/* Each thread reports a page before it uses it, so the first report shows it unchanged. */
void hrr_touched_add(const struct hrr_touch *touch, void *context)
{
    struct hrr_snapshot *snapshot = context;

    if (!touch->is_write && snapshot->launch->needs < HRR_NEED_INPUTS)
        return;
    pthread_mutex_lock(&snapshot->lock);
    const struct hrr_range *known = hrr_range_map_find(&snapshot->pages, touch->address);
    struct page *page = known ? known->pointer : add_page(snapshot, touch);
    if (page)
        page->is_written |= touch->is_write;
    else
        snapshot->has_lost_page = true;
    pthread_mutex_unlock(&snapshot->lock);
}

static uint64_t end_of(const struct hrr_range *range)
{
    return range->start + range->size;
}

/* How far the pages from `range` on follow one another and were used alike, up to `limit`. */
static uint64_t end_of_run(const struct hrr_snapshot *snapshot, const struct hrr_range *range,
                           uint64_t limit)
{
    bool is_written = ((const struct page *)range->pointer)->is_written;
    uint64_t end = end_of(range);

    while (end < limit && (range = hrr_range_map_next(&snapshot->pages, range)) &&
           range->start == end && ((const struct page *)range->pointer)->is_written == is_written)
        end = end_of(range);
    return hrr_lesser(end, limit);
}

static bool add_piece(struct hrr_snapshot *snapshot, const struct hrr_reachable *region,
                      const struct hrr_range *range, uint64_t *address)
{
    uint64_t end = end_of_run(
        snapshot, range, hrr_lesser(region->address + region->size, *address + HRR_PIECE_LIMIT));
    struct hrr_piece *piece = hrr_snapshot_add(snapshot, region, *address, end - *address);

    if (!piece)
        return false;
    piece->is_written = ((const struct page *)range->pointer)->is_written;
    for (; *address < end; range = hrr_range_map_next(&snapshot->pages, range)) {
        const struct page *page = range->pointer;
        uint64_t size = hrr_lesser(end, end_of(range)) - *address;

        memcpy(piece->before + (*address - piece->address), page->bytes + (*address - range->start),
               size);
        *address += size;
    }
    return true;
}

static bool add_pieces(struct hrr_snapshot *snapshot)
{
    const struct hrr_range *range;
    struct hrr_reachable region;

    for (uint64_t address = 0;
         (range = hrr_range_map_overlap(&snapshot->pages, address, UINT64_MAX - address));) {
        bool is_new_page = address <= range->start;

        address = is_new_page ? range->start : address;
        if (!hrr_regions_find(snapshot->globals, address, end_of(range) - address, &region)) {
            snapshot->touched_other |=
                is_new_page && !((const struct page *)range->pointer)->comes_with_launch;
            address = end_of(range);
            continue;
        }
        address = hrr_greater(region.address, address);
        if (!add_piece(snapshot, &region, range, &address))
            return false;
    }
    return true;
}

bool hrr_touched_collect(struct hrr_snapshot *snapshot)
{
    pthread_mutex_lock(&snapshot->lock);
    bool succeeded = !snapshot->has_lost_page && add_pieces(snapshot);
    pthread_mutex_unlock(&snapshot->lock);
    hrr_touched_forget(snapshot);
    return succeeded;
}

void hrr_touched_forget(struct hrr_snapshot *snapshot)
{
    pthread_mutex_lock(&snapshot->lock);
    for (struct hrr_range *range = hrr_range_map_next(&snapshot->pages, NULL); range;
         range = hrr_range_map_next(&snapshot->pages, range))
        free(range->pointer);
    hrr_range_map_free(&snapshot->pages);
    snapshot->has_lost_page = false;
    pthread_mutex_unlock(&snapshot->lock);
}
