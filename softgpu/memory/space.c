#include "softgpu/memory/space.h"

#include "common/range_map.h"

#include <pthread.h>
#include <stdlib.h>

struct block_piece {
    bool is_code;
    uint64_t asked_size; /* before it was rounded up to pages */
    uint64_t birth;
};

static pthread_mutex_t map_lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_range_map mappings;
static struct hrr_range_map pieces;
static _Atomic uint64_t added_count;

/* Threads inside the space hold it for reading. Unless writers go first, a free could starve. */
static pthread_rwlock_t presence = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static atomic_uint pause_requests;

void hrr_space_enter(void)
{
    pthread_rwlock_rdlock(&presence);
}

void hrr_space_leave(void)
{
    pthread_rwlock_unlock(&presence);
}

bool hrr_space_is_awaited(void)
{
    return pause_requests > 0;
}

void hrr_space_pause(void)
{
    pause_requests++;
    pthread_rwlock_wrlock(&presence);
    pause_requests--;
}

void hrr_space_resume(void)
{
    pthread_rwlock_unlock(&presence);
}

uint64_t hrr_space_clock(void)
{
    return added_count;
}

uint64_t hrr_space_tick(void)
{
    return ++added_count;
}

static struct hrr_mapping *mapping_at(uint64_t address)
{
    struct hrr_range *range = hrr_range_map_find(&mappings, address);

    return range ? range->pointer : NULL;
}

bool hrr_space_add(const struct hrr_mapping *mapping)
{
    struct hrr_mapping *kept = malloc(sizeof(*kept));

    if (!kept)
        return false;
    *kept = *mapping;
    kept->birth = hrr_space_tick();
    pthread_mutex_lock(&map_lock);
    bool is_added = hrr_range_map_insert(&mappings, kept->address, kept->size, kept, NULL) != NULL;
    pthread_mutex_unlock(&map_lock);
    if (is_added)
        hrr_backing_retain(mapping->backing);
    else
        free(kept);
    return is_added;
}

/* Views remember what they have found until they next leave. */
static void wait_for_views(void)
{
    hrr_space_pause();
    hrr_space_resume();
}

void hrr_space_remove(uint64_t address)
{
    pthread_mutex_lock(&map_lock);
    struct hrr_mapping *mapping = mapping_at(address);
    bool is_removed = mapping && hrr_range_map_remove(&mappings, address);
    if (is_removed)
        hrr_range_map_remove_overlaps(&pieces, address, mapping->size, free);
    pthread_mutex_unlock(&map_lock);
    if (!is_removed)
        return;
    wait_for_views();
    hrr_backing_release(mapping->backing);
    free(mapping);
}

static uint64_t with_members(uint64_t set, uint64_t members, bool are_in)
{
    return are_in ? set | members : set & ~members;
}

uint64_t hrr_space_permit(uint64_t address, uint64_t gpus, unsigned permissions)
{
    uint64_t users = 0;

    pthread_mutex_lock(&map_lock);
    struct hrr_mapping *mapping = mapping_at(address);
    if (mapping) {
        mapping->readers = with_members(mapping->readers, gpus, permissions & HRR_MAY_READ);
        mapping->writers = with_members(mapping->writers, gpus, permissions & HRR_MAY_WRITE);
        users = mapping->readers | mapping->writers;
    }
    pthread_mutex_unlock(&map_lock);
    return users;
}

/* A piece only sharpens checks and reports, so without memory we do without it. */
static void add_piece(uint64_t address, uint64_t size, bool is_code)
{
    struct block_piece *piece = malloc(sizeof(*piece));
    uint64_t rounded = hrr_round_up(size, HRR_PAGE);

    if (!piece)
        return;
    *piece = (struct block_piece){is_code, size, hrr_space_tick()};
    pthread_mutex_lock(&map_lock);
    hrr_range_map_remove_overlaps(&pieces, address, rounded, free);

    const struct hrr_mapping *mapping = mapping_at(address);
    bool fits = mapping && address + rounded <= mapping->address + mapping->size;
    if (!fits || !hrr_range_map_insert(&pieces, address, rounded, piece, NULL))
        free(piece);
    pthread_mutex_unlock(&map_lock);
}

void hrr_space_add_allocation(uint64_t address, uint64_t size)
{
    struct hrr_mapping piece;

    add_piece(address, size, false);
    hrr_space_enter();
    if (hrr_space_find(address, &piece) && piece.kind == HRR_MAPPING_DEVICE &&
        piece.address == address && size <= piece.size)
        hrr_backing_refresh(piece.backing, (struct hrr_extent){piece.offset, piece.offset + size});
    hrr_space_leave();
}

void hrr_space_add_code(uint64_t address, uint64_t size)
{
    add_piece(address, size, true);
}

void hrr_space_remove_allocation(uint64_t address)
{
    pthread_mutex_lock(&map_lock);
    hrr_range_map_remove_overlaps(&pieces, address, 1, free);
    pthread_mutex_unlock(&map_lock);
}

static void narrow(struct hrr_mapping *mapping, const struct hrr_range *range)
{
    const struct block_piece *piece = range->pointer;
    uint64_t skipped = range->start - mapping->address;

    if (piece->is_code)
        mapping->kind = HRR_MAPPING_CODE;
    else if (mapping->kind == HRR_MAPPING_INTERNAL)
        mapping->kind = HRR_MAPPING_HOST;
    mapping->address = range->start;
    mapping->size = range->size;
    mapping->offset += skipped;
    mapping->host += skipped;
    mapping->birth = piece->birth;
}

bool hrr_space_find(uint64_t address, struct hrr_mapping *found)
{
    pthread_mutex_lock(&map_lock);
    const struct hrr_mapping *mapping = mapping_at(address);
    const struct hrr_range *piece = hrr_range_map_find(&pieces, address);
    if (mapping)
        *found = *mapping;
    if (mapping && piece)
        narrow(found, piece);
    pthread_mutex_unlock(&map_lock);
    return mapping != NULL;
}

bool hrr_space_overlaps(uint64_t address, uint64_t size)
{
    pthread_mutex_lock(&map_lock);
    bool overlaps = hrr_range_map_overlap(&mappings, address, size) != NULL;
    pthread_mutex_unlock(&map_lock);
    return overlaps;
}

/* On a tie the lower one wins, as overruns are more common than underruns. */
static void keep_nearer(struct hrr_extent *nearest, uint64_t address, uint64_t start, uint64_t size)
{
    if (nearest->end == 0 ||
        hrr_distance(address, start, size) <
            hrr_distance(address, nearest->start, nearest->end - nearest->start))
        *nearest = (struct hrr_extent){start, start + size};
}

struct hrr_extent hrr_space_nearest_allocation(uint64_t address)
{
    struct hrr_extent nearest = {0};
    const struct hrr_range *range = NULL;

    pthread_mutex_lock(&map_lock);
    while ((range = hrr_range_map_next(&pieces, range))) {
        const struct block_piece *piece = range->pointer;

        if (!piece->is_code)
            keep_nearer(&nearest, address, range->start, piece->asked_size);
    }
    /* The virtual memory API, and memory from another process, have a mapping each. */
    while ((range = hrr_range_map_next(&mappings, range))) {
        const struct hrr_mapping *mapping = range->pointer;

        if (mapping->kind == HRR_MAPPING_DEVICE && mapping->backing->descriptor >= 0 &&
            !hrr_range_map_overlap(&pieces, range->start, range->size))
            keep_nearer(&nearest, address, range->start, range->size);
    }
    pthread_mutex_unlock(&map_lock);
    return nearest;
}
