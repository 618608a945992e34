#include "playback/engine/launch/snapshot.h"

#include "playback/engine/launch/reach.h"
#include "playback/engine/launch/touched.h"
#include "playback/engine/launch/wait.h"
#include "playback/options.h"

#include <stdlib.h>
#include <string.h>

const struct hrr_memory_check *hrr_snapshot_watcher(const struct hrr_replay *replay)
{
    return hrr_options_as_on_hardware() ? NULL : replay->softgpu;
}

bool hrr_snapshot_begin(struct hrr_snapshot *snapshot, const struct hrr_launch *launch)
{
    *snapshot = (struct hrr_snapshot){.launch = launch,
                                      .globals = hrr_regions_globals(launch),
                                      .watcher = hrr_snapshot_watcher(launch->call->replay)};
    if (!snapshot->globals)
        return false;
    if (!snapshot->watcher)
        return hrr_reach_collect(snapshot);
    snapshot->watcher->watch(hrr_touched_add, snapshot);
    return true;
}

bool hrr_snapshot_gather(struct hrr_snapshot *snapshot)
{
    return !snapshot->watcher || hrr_touched_collect(snapshot);
}

/* NULL is reported. */
static uint8_t *read_now(const struct hrr_snapshot *snapshot, const struct hrr_piece *piece)
{
    uint8_t *bytes = malloc(piece->size);

    if (!bytes)
        hrr_replay_fail_memory(snapshot->launch->call);
    else if (hrr_wait_for_copy(snapshot->launch, bytes, (void *)piece->address, piece->size))
        return bytes;
    free(bytes);
    return NULL;
}

bool hrr_snapshot_end(struct hrr_snapshot *snapshot)
{
    if (snapshot->watcher)
        snapshot->watcher->watch(NULL, NULL);
    if (!hrr_snapshot_gather(snapshot))
        return hrr_replay_fail_memory(snapshot->launch->call);
    for (size_t i = 0; i < snapshot->piece_count; i++) {
        struct hrr_piece *piece = &snapshot->pieces[i];

        if (piece->is_written && !(piece->after = read_now(snapshot, piece)))
            return false;
    }
    return true;
}

bool hrr_snapshot_restore(const struct hrr_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];

        if (piece->is_written && !hrr_wait_for_copy(snapshot->launch, (void *)piece->address,
                                                    piece->before, piece->size))
            return false;
    }
    return true;
}

bool hrr_snapshot_compare(const struct hrr_snapshot *snapshot, bool *is_same)
{
    *is_same = true;
    for (size_t i = 0; *is_same && i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];

        if (!piece->after)
            continue;
        uint8_t *now = read_now(snapshot, piece);
        if (!now)
            return false;
        *is_same = memcmp(now, piece->after, piece->size) == 0;
        free(now);
    }
    return true;
}

void hrr_snapshot_free(struct hrr_snapshot *snapshot)
{
    if (snapshot->watcher) {
        snapshot->watcher->watch(NULL, NULL);
        hrr_touched_forget(snapshot);
    }
    for (size_t i = 0; i < snapshot->piece_count; i++) {
        free(snapshot->pieces[i].before);
        free(snapshot->pieces[i].after);
    }
    free(snapshot->pieces);
}
