#include "playback/tools/footprint.h"

#include "common/arithmetic.h"

#include <limits.h>
#include <stdlib.h>

#define WORD_BITS 64

static uint64_t *page_at(struct hrr_footprint *footprint, uint64_t start)
{
    if (!footprint->recent || footprint->recent_address != start) {
        footprint->recent_address = start;
        footprint->recent = hrr_map_object(&footprint->pages, start, HRR_PAGE / CHAR_BIT);
    }
    return footprint->recent;
}

bool hrr_footprint_add(struct hrr_footprint *footprint, uint64_t address, uint64_t size)
{
    for (uint64_t count; size > 0; address += count, size -= count) {
        uint64_t *bits = page_at(footprint, hrr_round_down(address, HRR_PAGE));

        if (!bits)
            return false;
        count = hrr_lesser(size, WORD_BITS - address % WORD_BITS);
        bits[address % HRR_PAGE / WORD_BITS] |= UINT64_MAX >> (WORD_BITS - count)
                                                                  << address % WORD_BITS;
    }
    return true;
}

bool hrr_footprint_has(const struct hrr_footprint *footprint, uint64_t address)
{
    const uint64_t *bits = hrr_map_get(&footprint->pages, hrr_round_down(address, HRR_PAGE));

    return bits && (bits[address % HRR_PAGE / WORD_BITS] >> address % WORD_BITS & 1);
}

static int by_key(const void *first, const void *second)
{
    uint64_t left = ((const struct hrr_map_entry *)first)->key;
    uint64_t right = ((const struct hrr_map_entry *)second)->key;

    return (left > right) - (left < right);
}

bool hrr_footprint_visit(const struct hrr_footprint *footprint,
                         bool (*visit)(uint64_t address, uint64_t size, void *context),
                         void *context)
{
    struct hrr_map_entry *pages = calloc(footprint->pages.count + 1, sizeof *pages);
    bool goes_on = pages != NULL;
    uint64_t start = 0;
    uint64_t end = 0;
    size_t count = 0;

    if (!pages)
        return false;
    for (const struct hrr_map_entry *entry = NULL;
         (entry = hrr_map_next(&footprint->pages, entry));)
        pages[count++] = *entry;
    qsort(pages, count, sizeof *pages, by_key);
    for (size_t word = 0; word < count * (HRR_PAGE / WORD_BITS); word++) {
        const struct hrr_map_entry *page = &pages[word / (HRR_PAGE / WORD_BITS)];
        size_t offset = word * WORD_BITS % HRR_PAGE;

        for (uint64_t bits = ((const uint64_t *)page->pointer)[offset / WORD_BITS];
             bits && goes_on;) {
            uint64_t rest = bits & (bits + (bits & -bits)); /* without its lowest run */
            uint64_t address = page->key + offset + (unsigned)__builtin_ctzll(bits);

            if (address != end) {
                goes_on = start == end || visit(start, end - start, context);
                start = address;
            }
            end = address + (unsigned)__builtin_popcountll(bits ^ rest);
            bits = rest;
        }
    }
    free(pages);
    return goes_on && (start == end || visit(start, end - start, context));
}

void hrr_footprint_free(struct hrr_footprint *footprint)
{
    hrr_map_free_objects(&footprint->pages);
    footprint->recent = NULL;
}
