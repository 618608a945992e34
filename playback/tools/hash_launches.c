/* --hash-launches */
#include "common/hash.h"
#include "playback/engine/launch/snapshot.h"
#include "playback/engine/memory/memory.h"

#include <inttypes.h>

/*
 * The hash of one region's changes. It does not depend on how the region was cut into pieces, so
 * it is the same on any GPU.
 */
struct digest {
    struct hrr_hasher bytes;
    struct hrr_hasher places; /* where each run of changed bytes starts, and the one before ended */
    uint64_t end;
    uint64_t count;
};

struct total {
    struct hrr_hash hash; /* a sum, since regions lie in another order in each replay */
    uint64_t count;
};

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->hash_launches;
}

static bool plan(const struct hrr_event *event)
{
    if (!event->launch->is_filtered_out)
        hrr_launch_need(event->launch, HRR_NEED_CHANGES);
    return true;
}

static void add_run(struct digest *digest, uint64_t offset, const uint8_t *bytes, size_t size)
{
    const uint64_t place[] = {digest->end, offset};

    if (digest->count == 0 || offset != digest->end)
        hrr_hasher_add(&digest->places, place, sizeof place);
    hrr_hasher_add(&digest->bytes, bytes, size);
    digest->end = offset + size;
    digest->count += size;
}

static void add_changes(struct digest *digest, const struct hrr_piece *piece)
{
    for (size_t end = 0; end < piece->size;) {
        size_t start = end;

        while (start < piece->size && piece->before[start] == piece->after[start])
            start++;
        end = start;
        while (end < piece->size && piece->before[end] != piece->after[end])
            end++;
        if (end > start)
            add_run(digest, piece->address - piece->region.address + start, piece->after + start,
                    end - start);
    }
}

/* Returns how many pieces belong to the first one's region. */
static size_t add_region(struct total *total, struct hrr_replay *replay, struct hrr_piece *pieces,
                         size_t count)
{
    struct digest digest = {.count = 0};
    size_t used = 0;

    hrr_hasher_start(&digest.bytes);
    hrr_hasher_start(&digest.places);
    for (; used < count && pieces[used].region.address == pieces->region.address; used++) {
        if (!pieces[used].after)
            continue;
        hrr_replay_memory_to_recorded(replay, pieces[used].before, pieces[used].size);
        hrr_replay_memory_to_recorded(replay, pieces[used].after, pieces[used].size);
        add_changes(&digest, &pieces[used]);
    }
    if (digest.count == 0)
        return used;

    const struct hrr_hash parts[] = {hrr_hasher_finish(&digest.bytes),
                                     hrr_hasher_finish(&digest.places),
                                     {pieces->region.identity, 0}};
    struct hrr_hash hash = hrr_hash_bytes(parts, sizeof parts);
    total->hash.low += hash.low;
    total->hash.high += hash.high;
    total->count += digest.count;
    return used;
}

/* The snapshot's pointers become the recorded ones, so this tool comes last. */
static bool print_hash(const struct hrr_event *event)
{
    struct hrr_snapshot *snapshot = event->launch->snapshot;
    struct total total = {.count = 0};

    if (event->launch->is_filtered_out)
        return true;
    for (size_t done = 0; done < snapshot->piece_count;)
        done += add_region(&total, event->replay, snapshot->pieces + done,
                           snapshot->piece_count - done);
    hrr_launch_print(event->launch, "changed %" PRIu64 " bytes, hash %s", total.count,
                     hrr_hash_format(total.hash).text);
    return true;
}

const struct hrr_tool hrr_hash_launches_tool = {
    .is_wanted = is_wanted,
    .on = {[HRR_ON_PLAN_LAUNCH] = plan, [HRR_ON_LAUNCHED] = print_hash},
};
