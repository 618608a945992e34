#include "runtime/memory/regions.h"

#include "common/arithmetic.h"
#include "common/array.h"
#include "runtime/session.h"

#include <stdlib.h>
#include <string.h>

void hrr_addresses_add(struct hrr_addresses *addresses, uint64_t address)
{
    if (HRR_ARRAY_RESERVE(addresses->items, addresses->capacity, addresses->count + 1))
        addresses->items[addresses->count++] = address;
    else
        hrr_capture_out_of_memory();
}

enum {
    SCAN_BLOCK = 256,
    SCAN_STEP = 4 /* packed structs and split arguments put pointers off their alignment */
};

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
                      struct hrr_addresses *found)
{
    uint64_t span = atomic_load_explicit(&regions->host_span, memory_order_relaxed);
    uint64_t low = atomic_load_explicit(&regions->host_low, memory_order_relaxed);
    const uint8_t *bytes = data;
    for (size_t block = 0; span && block < size; block += SCAN_BLOCK) {
        if (size - block >= SCAN_BLOCK + SCAN_STEP &&
            !block_may_point(bytes + block, (uint32_t)(low >> 32), (uint32_t)(span >> 32) + 1))
            continue;
        uint64_t word;
        for (size_t i = block; i < block + SCAN_BLOCK && i + sizeof word <= size; i += SCAN_STEP) {
            memcpy(&word, bytes + i, sizeof word);
            if (word - low < span)
                hrr_addresses_add(found, word);
        }
    }
}

void hrr_regions_scan_box(const struct hrr_regions *regions, const struct hrr_box *box,
                          struct hrr_addresses *found)
{
    for (uint64_t offset = 0; offset < hrr_box_size(box); offset += box->width)
        hrr_regions_scan(regions, (const void *)(uintptr_t)hrr_box_address(box, offset), box->width,
                         found);
}

static struct hrr_region *region_of(const struct hrr_range *range)
{
    return range ? range->pointer : NULL;
}

struct hrr_region *hrr_regions_host(const struct hrr_regions *regions, uint64_t address)
{
    return region_of(hrr_range_map_find(&regions->host, address));
}

struct hrr_region *hrr_regions_any(const struct hrr_regions *regions, uint64_t address)
{
    struct hrr_region *host = hrr_regions_host(regions, address);
    return host ? host : region_of(hrr_range_map_find(&regions->device, address));
}

struct hrr_region *hrr_regions_overlap(const struct hrr_regions *regions, uint64_t start,
                                       uint64_t size)
{
    struct hrr_region *host = region_of(hrr_range_map_overlap(&regions->host, start, size));
    return host ? host : region_of(hrr_range_map_overlap(&regions->device, start, size));
}

/* The span grows before the start drops, and by as much, so no reader misses an older region. */
static void widen_bounds(struct hrr_regions *regions, uint64_t start, uint64_t size)
{
    uint64_t low = regions->host_span ? regions->host_low : start;
    uint64_t high = low + regions->host_span;
    low = hrr_lesser(start, low);
    high = hrr_greater(start + size, high);
    regions->host_span = high - low;
    regions->host_low = low;
}

bool hrr_regions_add(struct hrr_regions *regions, struct hrr_region *region)
{
    bool host = region->kind != HRR_REGION_DEVICE;
    struct hrr_range_map *map = host ? &regions->host : &regions->device;
    if (!hrr_range_map_insert(map, region->start, region->size, region, NULL)) {
        hrr_region_free(region);
        hrr_capture_out_of_memory();
        return false;
    }
    if (!host)
        return true;
    widen_bounds(regions, region->start, region->size);
    if (region->alias && hrr_range_map_insert(map, region->alias, region->size, region, NULL))
        widen_bounds(regions, region->alias, region->size);
    else
        region->alias = 0;
    if (region->exposed)
        hrr_addresses_add(&regions->exposed, region->start);
    return true;
}

void hrr_regions_remove(struct hrr_regions *regions, const struct hrr_region *region)
{
    bool host = region->kind != HRR_REGION_DEVICE;
    hrr_range_map_remove(host ? &regions->host : &regions->device, region->start);
    if (region->alias)
        hrr_range_map_remove(&regions->host, region->alias);
    struct hrr_addresses *exposed = &regions->exposed;
    for (size_t i = 0; region->exposed && i < exposed->count; i++)
        if (exposed->items[i] == region->start)
            exposed->items[i] = exposed->items[--exposed->count];
}

void hrr_regions_expose(struct hrr_regions *regions, uint64_t address)
{
    struct hrr_region *region = hrr_regions_host(regions, address);
    if (!region || region->exposed)
        return;
    region->exposed = true;
    hrr_addresses_add(&regions->exposed, region->start);
}

void hrr_regions_expose_from(struct hrr_regions *regions, const struct hrr_box *box)
{
    struct hrr_addresses found = {0};
    hrr_regions_scan_box(regions, box, &found);
    for (size_t i = 0; i < found.count; i++)
        hrr_regions_expose(regions, found.items[i]);
    free(found.items);
}

uint64_t hrr_region_unalias(const struct hrr_region *region, uint64_t address)
{
    return address - region->start < region->size ? address
                                                  : address - region->alias + region->start;
}

void hrr_region_free(struct hrr_region *region)
{
    if (region)
        free(region->shadow);
    free(region);
}
