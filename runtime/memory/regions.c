#include "runtime/memory/regions.h"

#include "common/arithmetic.h"
#include "runtime/session.h"

#include <stdlib.h>
#include <string.h>

void hrr_addresses_add(struct hrr_numbers *addresses, uint64_t address)
{
    if (!hrr_numbers_add(addresses, address))
        hrr_capture_out_of_memory();
}

#define SCAN_BLOCK 256

/* Tests only the upper halves of words, in a loop that the compiler can vectorise. */
static bool block_may_point(const uint8_t *block, uint32_t low, uint32_t span)
{
    uint32_t hits = 0;
    for (size_t i = 0; i < SCAN_BLOCK; i += sizeof(uint32_t)) {
        uint32_t half;
        memcpy(&half, block + sizeof half + i, sizeof half);
        hits |= half - low <= span;
    }
    return hits;
}

void hrr_regions_scan(const struct hrr_regions *regions, const void *data, size_t size,
                      struct hrr_numbers *found)
{
    uint64_t span = atomic_load_explicit(&regions->host_span, memory_order_relaxed);
    uint64_t low = atomic_load_explicit(&regions->host_low, memory_order_relaxed);
    const uint8_t *bytes = data;
    size_t step = hrr_pointer_step(size);
    for (size_t block = 0; span && block < size; block += SCAN_BLOCK) {
        if (step > 1 && size - block >= SCAN_BLOCK + step &&
            !block_may_point(bytes + block, (uint32_t)(low >> 32), (uint32_t)(span >> 32) + 1))
            continue;
        uint64_t word;
        for (size_t i = block; i < block + SCAN_BLOCK && i + sizeof word <= size; i += step) {
            memcpy(&word, bytes + i, sizeof word);
            if (word - low < span)
                hrr_addresses_add(found, word);
        }
    }
}

void hrr_regions_scan_box(const struct hrr_regions *regions, const struct hrr_box *box,
                          struct hrr_numbers *found)
{
    for (uint64_t offset = 0; offset < hrr_box_size(box); offset += box->width)
        hrr_regions_scan(regions, (const void *)(uintptr_t)hrr_box_address(box, offset), box->width,
                         found);
}

/* The span grows before the start drops, and by as much, so no reader misses an older region. */
static void widen_bounds(struct hrr_regions *regions, uint64_t start, uint64_t size)
{
    uint64_t first = start - hrr_lesser(start, HRR_POINTER_SHIFT);
    uint64_t low = regions->host_span ? regions->host_low : first;
    uint64_t high = low + regions->host_span;
    low = hrr_lesser(first, low);
    high = hrr_greater(start + size + HRR_POINTER_SHIFT + 1, high);
    regions->host_span = high - low;
    regions->host_low = low;
    regions->widenings++;
}

bool hrr_regions_add(struct hrr_regions *regions, struct hrr_region *region)
{
    const struct hrr_allocation *memory = &region->memory;
    if (!hrr_allocations_insert(&regions->table, &region->memory)) {
        hrr_region_free(region);
        hrr_capture_out_of_memory();
        return false;
    }
    if (!region->serial)
        region->serial = ++regions->last_serial;
    if (memory->host)
        widen_bounds(regions, memory->start, memory->size);
    if (memory->alias)
        widen_bounds(regions, memory->alias, memory->size);
    if (region->exposed)
        hrr_addresses_add(&regions->exposed, memory->start);
    return true;
}

void hrr_regions_remove(struct hrr_regions *regions, const struct hrr_region *region)
{
    struct hrr_numbers *exposed = &regions->exposed;
    hrr_allocations_remove(&regions->table, &region->memory);
    for (size_t i = 0; region->exposed && i < exposed->count; i++)
        if (exposed->items[i] == region->memory.start)
            exposed->items[i] = exposed->items[--exposed->count];
}

size_t hrr_regions_meant_by(const struct hrr_regions *regions, uint64_t word,
                            struct hrr_region *found[static 2])
{
    struct hrr_neighbours around = hrr_allocations_around(&regions->table, word);
    size_t count = 0;
    if (around.below && around.below->host)
        found[count++] = (struct hrr_region *)around.below;
    if (around.above && around.above->host)
        found[count++] = (struct hrr_region *)around.above;
    return count;
}

void hrr_regions_expose(struct hrr_regions *regions, uint64_t address, uint64_t launches)
{
    struct hrr_region *meant[2];
    for (size_t count = hrr_regions_meant_by(regions, address, meant); count--;) {
        struct hrr_region *region = meant[count];
        if (region->exposed)
            continue;
        region->exposed = true;
        if (!region->shadow)
            region->compared_at = hrr_greater(region->compared_at, launches);
        hrr_addresses_add(&regions->exposed, region->memory.start);
    }
}

void hrr_regions_expose_from(struct hrr_regions *regions, const struct hrr_box *box,
                             uint64_t launches)
{
    struct hrr_numbers found = {0};
    hrr_regions_scan_box(regions, box, &found);
    for (size_t i = 0; i < found.count; i++)
        hrr_regions_expose(regions, found.items[i], launches);
    free(found.items);
}

void hrr_region_free(struct hrr_region *region)
{
    if (!region)
        return;
    free(region->shadow);
    free(region->hashes);
    free(region);
}
