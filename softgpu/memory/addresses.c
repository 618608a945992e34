#include "softgpu/memory/addresses.h"

#include "common/array.h"
#include "common/clock.h"
#include "common/map.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>

#define ARENA_SIZE (UINT64_C(256) << 20)

/* Linux and the sanitizers leave this range alone, so another run is likely to find it free. */
#define QUIET_START UINT64_C(0x200000000000)
#define QUIET_SIZE UINT64_C(0x300000000000)

struct arena {
    uint64_t next;
    uint64_t end;
};

struct free_slots {
    uint64_t *addresses;
    size_t count;
    size_t capacity;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena paged_arena;
static struct arena packed_arena;
static struct hrr_map free_by_slot_size;

static uint64_t map_unreadable(uint64_t size, uint64_t hint)
{
    void *start = mmap(hrr_host_pointer(hint), size, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    return start == MAP_FAILED ? 0 : (uintptr_t)start;
}

static uint64_t random_address(void)
{
    uint64_t noise = 0;

    if (getrandom(&noise, sizeof(noise), GRND_NONBLOCK) != sizeof(noise))
        noise = hrr_now() * HRR_HUGE_PAGE;
    return hrr_round_down(QUIET_START + noise % QUIET_SIZE, HRR_HUGE_PAGE);
}

void hrr_addresses_release(uint64_t address, uint64_t size)
{
    if (address && size)
        munmap(hrr_host_pointer(address), size);
}

static uint64_t reserve_anywhere(uint64_t size, uint64_t alignment)
{
    uint64_t start = map_unreadable(size + alignment, random_address());
    uint64_t aligned = hrr_round_up(start, alignment);

    if (!start)
        return 0;
    hrr_addresses_release(start, aligned - start);
    hrr_addresses_release(aligned + size, start + alignment - aligned);
    return aligned;
}

uint64_t hrr_addresses_reserve(uint64_t size, uint64_t alignment, uint64_t hint)
{
    if (hint && hint % alignment == 0) {
        uint64_t start = map_unreadable(size, hint);

        if (start == hint)
            return start;
        hrr_addresses_release(start, size);
    }
    return reserve_anywhere(size, alignment);
}

/* Slots come in eight sizes for each power of two, so that freed ones are soon of use again. */
static uint64_t slot_size_for(uint64_t size)
{
    if (size % HRR_PAGE != 0)
        return size;
    uint64_t guarded = size + HRR_PAGE;
    uint64_t step = (UINT64_C(1) << (63 - __builtin_clzll(guarded))) / 8;

    return hrr_round_up(guarded, hrr_greater(step, HRR_PAGE));
}

static uint64_t carve(struct arena *arena, uint64_t size)
{
    uint64_t start = size > HRR_HUGE_PAGE ? hrr_round_up(arena->next, HRR_HUGE_PAGE) : arena->next;

    if (size > ARENA_SIZE / 2)
        return reserve_anywhere(size, HRR_HUGE_PAGE);
    if (start + size > arena->end) {
        start = reserve_anywhere(ARENA_SIZE, HRR_HUGE_PAGE);
        if (!start)
            return 0;
        arena->end = start + ARENA_SIZE;
    }
    arena->next = start + size;
    return start;
}

uint64_t hrr_addresses_take(uint64_t size)
{
    uint64_t slot_size = slot_size_for(size);
    uint64_t address;

    pthread_mutex_lock(&lock);
    struct free_slots *slots = hrr_map_get(&free_by_slot_size, slot_size);
    if (slots && slots->count > 0)
        address = slots->addresses[--slots->count];
    else
        address = carve(size % HRR_PAGE == 0 ? &paged_arena : &packed_arena, slot_size);
    pthread_mutex_unlock(&lock);
    return address;
}

void hrr_addresses_give_back(uint64_t address, uint64_t size)
{
    pthread_mutex_lock(&lock);
    struct hrr_map_entry *entry = hrr_map_insert(&free_by_slot_size, slot_size_for(size));
    if (entry && !entry->pointer)
        entry->pointer = calloc(1, sizeof(struct free_slots));
    /* Without memory for the list, the addresses are merely never used again. */
    struct free_slots *slots = entry ? entry->pointer : NULL;
    if (slots && HRR_ARRAY_RESERVE(slots->addresses, slots->capacity, slots->count + 1))
        slots->addresses[slots->count++] = address;
    pthread_mutex_unlock(&lock);
}
