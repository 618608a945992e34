/*
 * Each range has two bits for each of its bytes, and a list of its pages in which any is set. GPU
 * threads set bits from inside the space. Everything else happens while the space is paused.
 */
#include "softgpu/memory/track.h"

#include "common/range_map.h"
#include "softgpu/memory/addresses.h"
#include "softgpu/memory/space.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>

#define PAGE HRR_MEMORY_CHECK_PAGE
#define LINE 64

/* Larger notes are mapped with no swap reserved, as most of their pages are never touched. */
#define MOST_FROM_HEAP 65536

struct line {
    _Atomic uint64_t read;
    _Atomic uint64_t written;
};

struct page_mark {
    atomic_bool is_touched;
    SLIST_ENTRY(page_mark) among_touched;
};

struct notes {
    struct hrr_extent range;
    size_t size; /* of this, its pages and its lines */
    LIST_ENTRY(notes) among_touched;
    SLIST_HEAD(, page_mark) touched_pages;
    struct line *lines;
    struct page_mark pages[];
};

static struct hrr_range_map tracked;
static struct hrr_range_map fenced; /* each number is its tag */
static _Atomic uint64_t trespass_read, trespass_written;
static pthread_mutex_t touch_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, notes) touched_ranges;

/* The number of the page or line that holds `address`, counted from the range's first. */
static size_t index_of(struct hrr_extent range, uint64_t address, uint64_t unit)
{
    return address / unit - range.start / unit;
}

static void *allocate(size_t size)
{
    if (size <= MOST_FROM_HEAP)
        return calloc(1, size);

    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

static struct notes *create_notes(struct hrr_extent range)
{
    size_t page_count = index_of(range, range.end - 1, PAGE) + 1;
    size_t line_count = index_of(range, range.end - 1, LINE) + 1;
    size_t size = sizeof(struct notes) + page_count * sizeof(struct page_mark) +
                  line_count * sizeof(struct line);
    struct notes *notes = allocate(size);

    if (notes)
        *notes = (struct notes){
            .range = range, .size = size, .lines = (void *)&notes->pages[page_count]};
    return notes;
}

static void destroy_notes(struct notes *notes)
{
    if (!SLIST_EMPTY(&notes->touched_pages))
        LIST_REMOVE(notes, among_touched);
    if (notes->size <= MOST_FROM_HEAP)
        free(notes);
    else
        munmap(notes, notes->size);
}

static bool start_tracking(uint64_t address, uint64_t size)
{
    struct notes *notes = create_notes((struct hrr_extent){address, address + size});

    if (!notes)
        return false;
    if (hrr_range_map_insert(&tracked, address, size, notes, NULL))
        return true;
    destroy_notes(notes);
    return false;
}

bool hrr_track(uint64_t address, uint64_t size, bool on)
{
    struct hrr_range *old;

    if (size > HRR_LARGEST_SIZE || address + size < address)
        return false;
    if (size == 0)
        return true;
    hrr_space_pause();
    while ((old = hrr_range_map_overlap(&tracked, address, size))) {
        destroy_notes(old->pointer);
        hrr_range_map_remove(&tracked, old->start);
    }
    while ((old = hrr_range_map_overlap(&fenced, address, size)))
        hrr_range_map_remove(&fenced, old->start);
    bool is_done = !on || start_tracking(address, size);
    hrr_space_resume();
    return is_done;
}

bool hrr_track_fence(uint64_t address, uint64_t size, uint64_t tag)
{
    if (!hrr_track(address, size, false))
        return false;
    hrr_space_pause();
    struct hrr_range *range = hrr_range_map_insert(&fenced, address, size, NULL, NULL);
    if (range)
        range->number = tag;
    hrr_space_resume();
    return range != NULL;
}

struct hrr_gpu_trespass hrr_track_trespass(void)
{
    return (struct hrr_gpu_trespass){trespass_read, trespass_written};
}

/* Narrows `reach` to the range that holds `address`, or else to the gap that does. */
static const struct hrr_range *find(const struct hrr_range_map *map, uint64_t address,
                                    struct hrr_extent *reach)
{
    const struct hrr_range *below = hrr_range_map_floor(map, address);

    if (below && address - below->start < below->size) {
        *reach = hrr_extent_overlap(*reach,
                                    (struct hrr_extent){below->start, below->start + below->size});
        return below;
    }

    const struct hrr_range *above = hrr_range_map_ceiling(map, address);
    struct hrr_extent gap = {below ? below->start + below->size : 0,
                             above ? above->start : UINT64_MAX};
    *reach = hrr_extent_overlap(*reach, gap);
    return NULL;
}

void *hrr_track_find(uint64_t address, struct hrr_extent *reach)
{
    const struct hrr_range *range = find(&tracked, address, reach);

    return range ? range->pointer : NULL;
}

void hrr_track_check_fence(uint64_t address, bool is_write, struct hrr_extent *reach)
{
    const struct hrr_range *range = find(&fenced, address, reach);
    uint64_t none = 0;

    if (range)
        atomic_compare_exchange_strong(is_write ? &trespass_written : &trespass_read, &none,
                                       range->number);
}

static void touch_page(struct notes *notes, uint64_t address)
{
    struct page_mark *page = &notes->pages[index_of(notes->range, address, PAGE)];

    if (page->is_touched || atomic_exchange(&page->is_touched, true))
        return;
    pthread_mutex_lock(&touch_lock);
    if (SLIST_EMPTY(&notes->touched_pages))
        LIST_INSERT_HEAD(&touched_ranges, notes, among_touched);
    SLIST_INSERT_HEAD(&notes->touched_pages, page, among_touched);
    pthread_mutex_unlock(&touch_lock);
}

void hrr_track_note(void *context, uint64_t address, uint64_t size, enum hrr_isa_access access)
{
    struct notes *notes = context;

    for (uint64_t end = address + size, count; address < end; address += count) {
        struct line *line = &notes->lines[index_of(notes->range, address, LINE)];
        _Atomic uint64_t *marks = access == HRR_ISA_WRITE ? &line->written : &line->read;

        count = hrr_lesser(end - address, LINE - address % LINE);
        uint64_t bytes = UINT64_MAX >> (LINE - count) << address % LINE;
        uint64_t unmarked = bytes & ~line->written & ~*marks;
        if (unmarked) {
            *marks |= unmarked;
            touch_page(notes, address);
        }
    }
}

/* Turns a page's bits into a byte of flags for each address, and clears them. */
static struct hrr_extent take_page(struct notes *notes, struct page_mark *page,
                                   uint8_t accesses[PAGE])
{
    uint64_t start = (notes->range.start / PAGE + (uint64_t)(page - notes->pages)) * PAGE;
    struct hrr_extent piece =
        hrr_extent_overlap(notes->range, (struct hrr_extent){start, start + PAGE});

    for (uint64_t at = hrr_round_down(piece.start, LINE); at < piece.end; at += LINE) {
        struct line *line = &notes->lines[index_of(notes->range, at, LINE)];
        uint64_t read = line->read;
        uint64_t written = line->written;

        for (unsigned i = 0; i < LINE; i++)
            accesses[at - start + i] = (uint8_t)((read >> i & 1) * HRR_ACCESS_READ |
                                                 (written >> i & 1) * HRR_ACCESS_WRITE);
        atomic_init(&line->read, 0);
        atomic_init(&line->written, 0);
    }
    page->is_touched = false;
    return piece;
}

void hrr_track_collect(void (*visit)(uint64_t address, size_t size, const uint8_t *accesses,
                                     void *context),
                       void *context)
{
    uint8_t accesses[PAGE];

    hrr_space_pause();
    for (struct notes *notes = LIST_FIRST(&touched_ranges); notes;
         notes = LIST_NEXT(notes, among_touched)) {
        for (struct page_mark *page = SLIST_FIRST(&notes->touched_pages); page;
             page = SLIST_NEXT(page, among_touched)) {
            struct hrr_extent piece = take_page(notes, page, accesses);

            visit(piece.start, piece.end - piece.start, &accesses[piece.start % PAGE], context);
        }
        SLIST_INIT(&notes->touched_pages);
    }
    LIST_INIT(&touched_ranges);
    hrr_space_resume();
}
