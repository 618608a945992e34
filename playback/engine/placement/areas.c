#include "playback/engine/placement/areas.h"

#include "common/arithmetic.h"
#include "common/interpose.h"
#include "playback/engine/placement/plan.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#define BLANK (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* The thunk reserves a guard on either side, and room to align. It unmaps both ends at once. */
#define GUARD HRR_PAGE

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_range_map held;
static struct hrr_range_map lent;

static _Thread_local struct area_wish {
    uint64_t start;
    uint64_t size; /* 0 once it is granted */
    bool is_writable;
    uint64_t ends[2]; /* where the padding starts that we only pretended to map */
} wish;

static void *pointer_to(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static void *map_over(uint64_t start, uint64_t size, int protection)
{
    return HRR_NEXT(mmap)(pointer_to(start), size, protection, BLANK | MAP_FIXED, -1, 0);
}

static bool hold(uint64_t start, uint64_t size)
{
    /* With no MAP_FIXED, an address that is taken gives another. */
    void *given = HRR_NEXT(mmap)(pointer_to(start), size, PROT_NONE, BLANK, -1, 0);

    if (given == pointer_to(start) && hrr_range_map_insert(&held, start, size, NULL, NULL))
        return true;
    if (given != MAP_FAILED)
        HRR_NEXT(munmap)(given, size);
    return false;
}

/* Neighbours share one mapping if they can, since a process may have only so many. */
bool hrr_areas_hold(const struct hrr_range_map *extents)
{
    const struct hrr_range *next = hrr_range_map_next(extents, NULL);
    bool holds_all = true;

    /* These change the padding, which we must know. */
    setenv("HSA_SVM_GUARD_PAGES", "1", 1);
    setenv("HSA_MAX_VA_ALIGN", "9", 1);
    unsetenv("HSA_RESERVE_SVM");
    while (next) {
        const struct hrr_range *first = next;
        uint64_t end;

        do {
            end = next->start + next->size;
            next = hrr_range_map_next(extents, next);
        } while (next && next->start - end <= HRR_FRAME);
        if (hold(first->start, end - first->start))
            continue;
        for (; first != next; first = hrr_range_map_next(extents, first))
            holds_all &= hold(first->start, first->size);
    }
    return holds_all;
}

static bool are_free(uint64_t start, uint64_t size)
{
    uint64_t end = start + size;

    if (hrr_range_map_overlap(&lent, start, size))
        return false;
    for (uint64_t next = start; next < end;) {
        const struct hrr_range *area = hrr_range_map_overlap(&held, next, end - next);
        uint64_t gap_end = area ? area->start : end;

        if (gap_end > next && !hold(next, gap_end - next))
            return false;
        next = area ? area->start + area->size : end;
    }
    return true;
}

bool hrr_areas_are_free(uint64_t start, uint64_t size)
{
    pthread_mutex_lock(&lock);
    bool is_free = are_free(start, size);
    pthread_mutex_unlock(&lock);
    return is_free;
}

uint64_t hrr_areas_alignment(uint64_t size)
{
    return hrr_lesser(UINT64_C(1) << (63 - __builtin_clzll(size)), HRR_FRAME);
}

void hrr_areas_wish(uint64_t start, uint64_t size, bool is_writable)
{
    wish = (struct area_wish){.start = start, .size = size, .is_writable = is_writable};
}

void hrr_areas_end_wish(void)
{
    wish = (struct area_wish){0};
}

/* A caller that asks for `alignment` less one page to spare then rounds up what it gets. */
static bool would_keep_wish(uint64_t length, uint64_t guards)
{
    uint64_t alignment = length - wish.size - guards + HRR_PAGE;

    return length >= wish.size + guards && __builtin_popcountll(alignment) == 1 &&
           wish.start % alignment == 0;
}

static bool lend(void)
{
    pthread_mutex_lock(&lock);
    bool is_lent = are_free(wish.start, wish.size) &&
                   hrr_range_map_insert(&lent, wish.start, wish.size, NULL, NULL);
    pthread_mutex_unlock(&lock);
    return is_lent;
}

/* Returns NULL if this is not the reservation that the wish is for, or it cannot be had. */
static void *grant(uint64_t hint, uint64_t length, int protection)
{
    uint64_t guard = hint || wish.is_writable ? 0 : GUARD;
    bool fits =
        hint ? hint == wish.start && length == wish.size : would_keep_wish(length, 2 * guard);

    if (!fits || (protection != PROT_NONE) != wish.is_writable || !lend())
        return NULL;
    if (wish.is_writable && map_over(wish.start, wish.size, protection) == MAP_FAILED)
        return NULL;
    wish.ends[0] = guard ? wish.start - guard : 0;
    wish.ends[1] = length > wish.size ? wish.start + wish.size : 0;
    wish.size = 0;
    return pointer_to(wish.start - guard);
}

HRR_INTERPOSED void *mmap(void *address, size_t length, int protection, int flags, int descriptor,
                          off_t offset)
{
    void *granted = NULL;

    if (wish.size && flags & MAP_ANONYMOUS && !(flags & MAP_FIXED))
        granted = grant((uintptr_t)address, hrr_round_up(length, HRR_PAGE), protection);
    return granted ? granted
                   : HRR_NEXT(mmap)(address, length, protection, flags, descriptor, offset);
}

/* The padding may lie over live neighbours. */
static bool is_padding(uint64_t start)
{
    for (size_t side = 0; side < 2; side++) {
        if (start && wish.ends[side] == start) {
            wish.ends[side] = 0;
            return true;
        }
    }
    return false;
}

HRR_INTERPOSED int munmap(void *address, size_t length)
{
    uint64_t start = (uintptr_t)address;

    if (is_padding(start))
        return 0;
    pthread_mutex_lock(&lock);
    const struct hrr_range *loan = hrr_range_map_find(&lent, start);
    if (loan) {
        uint64_t size =
            hrr_lesser(hrr_round_up(length, HRR_PAGE), loan->start + loan->size - start);

        map_over(start, size, PROT_NONE);
        if (size == loan->size)
            hrr_range_map_remove(&lent, start);
    }
    pthread_mutex_unlock(&lock);
    return loan ? 0 : HRR_NEXT(munmap)(address, length);
}

HRR_ALSO_AS(mmap64, mmap);
