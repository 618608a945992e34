#include "playback/engine/launch/reach.h"

#include "common/arithmetic.h"
#include "common/map.h"
#include "common/pointers.h"
#include "playback/engine/launch/wait.h"

struct pointer_search {
    struct hrr_snapshot *snapshot;
    struct hrr_map seen; /* the addresses of regions */
};

bool hrr_reach_scan(const struct hrr_globals *globals, const uint8_t *bytes, size_t size,
                    bool (*visit)(const struct hrr_reachable *region, void *context), void *context)
{
    struct hrr_reachable region;
    uint64_t word;

    for (size_t offset = 0; hrr_pointer_next(bytes, size, &offset, &word);) {
        if ((hrr_regions_find(globals, word, 1, &region) ||
             hrr_regions_find(globals, word - 1, 1, &region)) &&
            !visit(&region, context))
            return false;
    }
    return true;
}

static bool take_region(const struct hrr_reachable *region, void *context)
{
    struct pointer_search *search = context;
    const struct hrr_launch *launch = search->snapshot->launch;

    if (hrr_map_find(&search->seen, region->address))
        return true;
    if (!hrr_map_insert(&search->seen, region->address))
        return hrr_replay_fail_memory(launch->call);
    for (uint64_t offset = 0; offset < region->size; offset += HRR_PIECE_LIMIT) {
        size_t size = hrr_lesser(region->size - offset, HRR_PIECE_LIMIT);
        struct hrr_piece *piece =
            hrr_snapshot_add(search->snapshot, region, region->address + offset, size);

        if (!piece)
            return hrr_replay_fail_memory(launch->call);
        piece->is_written = true;
        if (!hrr_wait_for_copy(launch, piece->before, (void *)piece->address, size))
            return false;
    }
    return true;
}

bool hrr_reach_collect(struct hrr_snapshot *snapshot)
{
    const struct hrr_globals *globals = snapshot->globals;
    struct pointer_search search = {.snapshot = snapshot};
    bool succeeded = hrr_reach_scan(globals, snapshot->launch->arguments,
                                    snapshot->launch->argument_size, take_region, &search);

    for (size_t i = 0; succeeded && i < globals->count; i++)
        succeeded = take_region(&globals->items[i], &search);
    /* The list grows as it is read. */
    for (size_t i = 0; succeeded && i < snapshot->piece_count; i++)
        succeeded = hrr_reach_scan(globals, snapshot->pieces[i].before, snapshot->pieces[i].size,
                                   take_region, &search);
    hrr_map_free(&search.seen);
    return succeeded;
}
