#include "softgpu/check/shadow.h"

#include "common/arithmetic.h"
#include "common/array.h"
#include "common/map.h"
#include "common/range_map.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define RECENT_PAGES 64

struct shadow_page {
    size_t undefined_count;
    uint8_t is_undefined[HRR_PAGE];
    uint8_t values[HRR_PAGE];
    uint32_t origins[HRR_PAGE / 4];
};

static struct {
    pthread_mutex_t lock;
    bool has_failed;
    struct hrr_range_map
        pages; /* a range of unwritten pages, or one page. Defined ones have none */
    struct shadow_page unwritten; /* stands for each page of such a range */
    struct {
        uint64_t end; /* of the page, so that a zeroed entry is none */
        struct shadow_page *page;
    } recent[RECENT_PAGES];
    struct hrr_map origins; /* by instruction and dispatch */
    struct hrr_item_access *loads;
    size_t load_capacity;
} shadow;

void hrr_shadow_lock(void)
{
    pthread_mutex_lock(&shadow.lock);
    for (size_t i = shadow.unwritten.undefined_count; i < HRR_PAGE; i++) {
        shadow.unwritten.is_undefined[i] = true;
        shadow.unwritten.values[i] = (uint8_t)(HRR_POISON >> i % 4 * 8);
        shadow.unwritten.undefined_count++;
    }
}

bool hrr_shadow_unlock(void)
{
    bool has_failed = shadow.has_failed;

    pthread_mutex_unlock(&shadow.lock);
    return !has_failed;
}

static struct shadow_page *find_page(uint64_t address)
{
    uint64_t end = hrr_round_down(address, HRR_PAGE) + HRR_PAGE;
    size_t slot = address / HRR_PAGE % RECENT_PAGES;

    if (shadow.recent[slot].end != end) {
        const struct hrr_range *range = hrr_range_map_find(&shadow.pages, address);

        shadow.recent[slot].end = end;
        shadow.recent[slot].page = range ? range->pointer : NULL;
    }
    return shadow.recent[slot].page;
}

/* `page` is NULL for defined pages. */
static void replace_pages(uint64_t start, uint64_t size, struct shadow_page *page)
{
    for (const struct hrr_range *range = hrr_range_map_ceiling(&shadow.pages, start);
         range && range->start - start < size; range = hrr_range_map_next(&shadow.pages, range)) {
        if (range->pointer != &shadow.unwritten)
            free(range->pointer);
    }
    for (size_t i = 0; i < hrr_lesser(size / HRR_PAGE, RECENT_PAGES); i++)
        shadow.recent[(start / HRR_PAGE + i) % RECENT_PAGES].end = 0;
    shadow.has_failed |= !hrr_range_map_erase(&shadow.pages, start, size);

    struct hrr_range *added =
        page ? hrr_range_map_insert(&shadow.pages, start, size, NULL, NULL) : NULL;
    if (added)
        added->pointer = page;
    shadow.has_failed |= page && !added;
}

/* A page that may be changed, or NULL without memory. */
static struct shadow_page *own_page(uint64_t address)
{
    struct shadow_page *known = find_page(address);

    if (known && known != &shadow.unwritten)
        return known;

    struct shadow_page *page = calloc(1, sizeof *page);
    shadow.has_failed |= !page;
    if (!page)
        return NULL;
    if (known)
        *page = *known;
    replace_pages(hrr_round_down(address, HRR_PAGE), HRR_PAGE, page);
    if (find_page(address) == page)
        return page;
    free(page);
    return NULL;
}

static uint64_t part_in_page(uint64_t address, uint64_t size)
{
    return hrr_lesser(size, HRR_PAGE - address % HRR_PAGE);
}

static size_t count_undefined(const struct shadow_page *page, uint64_t address, uint64_t size)
{
    const uint8_t *flags = &page->is_undefined[address % HRR_PAGE];
    size_t count = 0;
    size_t done = 0;

    for (uint64_t eight; done + sizeof eight <= size; done += sizeof eight) {
        memcpy(&eight, flags + done, sizeof eight);
        count += eight * UINT64_C(0x0101010101010101) >> 56;
    }
    for (; done < size; done++)
        count += flags[done];
    return count;
}

bool hrr_shadow_is_defined(uint64_t address, uint64_t size)
{
    for (uint64_t part; size > 0; address += part, size -= part) {
        const struct shadow_page *page = find_page(address);

        part = part_in_page(address, size);
        if (page && count_undefined(page, address, part) > 0)
            return false;
    }
    return true;
}

static void mark_in_page(uint64_t address, uint64_t size, bool is_written)
{
    size_t offset = address % HRR_PAGE;
    struct shadow_page *page = is_written && !find_page(address) ? NULL : own_page(address);

    if (!page)
        return;
    page->undefined_count += (is_written ? 0 : size) - count_undefined(page, address, size);
    memset(&page->is_undefined[offset], !is_written, size);
    if (!is_written) {
        memcpy(&page->values[offset], &shadow.unwritten.values[offset], size);
        memset(&page->origins[offset / 4], 0, hrr_round_up(offset % 4 + size, 4));
    }
    if (page->undefined_count == 0)
        replace_pages(address - offset, HRR_PAGE, NULL);
}

void hrr_shadow_mark(uint64_t address, uint64_t size, bool is_written)
{
    for (uint64_t part; size > 0; address += part, size -= part) {
        part = part_in_page(address, size);
        if (part < HRR_PAGE) {
            mark_in_page(address, part, is_written);
        } else {
            part = hrr_round_down(size, HRR_PAGE);
            replace_pages(address, part, is_written ? NULL : &shadow.unwritten);
        }
    }
}

struct hrr_shadow_byte hrr_shadow_get(uint64_t address)
{
    const struct shadow_page *page = find_page(address);
    size_t offset = address % HRR_PAGE;

    if (!page || !page->is_undefined[offset])
        return (struct hrr_shadow_byte){.is_undefined = false};
    return (struct hrr_shadow_byte){true, page->values[offset], page->origins[offset / 4]};
}

void hrr_shadow_set(uint64_t address, uint8_t value, uint32_t origin)
{
    struct shadow_page *page = own_page(address);
    size_t offset = address % HRR_PAGE;

    if (!page)
        return;
    page->undefined_count += !page->is_undefined[offset];
    page->is_undefined[offset] = true;
    page->values[offset] = value;
    page->origins[offset / 4] = origin;
}

uint32_t hrr_origin_of(const struct hrr_item_access *load)
{
    uint64_t key =
        (uintptr_t)load->site.dispatch * UINT64_C(0x9e3779b97f4a7c15) + load->site.code_offset;
    struct hrr_map_entry *entry = NULL;

    if (HRR_ARRAY_RESERVE(shadow.loads, shadow.load_capacity, shadow.origins.count + 2))
        entry = hrr_map_insert(&shadow.origins, key);
    shadow.has_failed |= !entry;
    if (entry && !entry->number) {
        entry->number = shadow.origins.count;
        shadow.loads[entry->number] = *load;
    }
    return entry ? (uint32_t)entry->number << 1 : 0;
}

struct hrr_item_access hrr_origin_load(uint32_t origin)
{
    return shadow.loads[origin >> 1];
}

static void mark(uint64_t address, uint64_t size, bool is_written)
{
    hrr_shadow_lock();
    hrr_shadow_mark(address, size, is_written);
    hrr_shadow_unlock();
}

static void copy(uint64_t to, uint64_t from, uint64_t size)
{
    hrr_shadow_lock();
    for (uint64_t part; size > 0 && to != from; to += part, from += part, size -= part) {
        const struct hrr_range *range = hrr_range_map_overlap(&shadow.pages, from, size);
        bool is_defined = !range || range->start > from;
        bool is_unwritten = !is_defined && range->pointer == &shadow.unwritten;

        part =
            !range ? size : hrr_lesser(size, range->start + (is_defined ? 0 : range->size) - from);
        hrr_shadow_mark(to, part, !is_unwritten);
        for (uint64_t i = 0; !is_defined && !is_unwritten && i < part; i++) {
            struct hrr_shadow_byte byte = hrr_shadow_get(from + i);

            if (byte.is_undefined)
                hrr_shadow_set(to + i, byte.value, byte.origin);
        }
    }
    hrr_shadow_unlock();
}

static bool find_computed(uint64_t address, uint64_t size, struct hrr_item_access *load)
{
    uint64_t end = address + size;
    uint32_t origin = 0;

    hrr_shadow_lock();
    for (const struct hrr_range *range = hrr_range_map_overlap(&shadow.pages, address, size);
         range && range->start < end && !origin; range = hrr_range_map_next(&shadow.pages, range)) {
        if (range->pointer == &shadow.unwritten)
            continue;
        for (uint64_t next = hrr_greater(address, range->start);
             next < hrr_lesser(end, range->start + range->size) && !origin; next++) {
            if (hrr_shadow_get(next).origin & HRR_ORIGIN_COMPUTED) {
                origin = hrr_shadow_get(next).origin;
                *load = hrr_origin_load(origin);
            }
        }
    }
    hrr_shadow_unlock();
    return origin != 0;
}

const struct hrr_gpu_shadow hrr_shadow = {mark, copy, find_computed};
