#include "playback/engine/memory/shared/state.h"

#include "playback/history.h"

#include <stdlib.h>
#include <string.h>

static void free_watched(struct hrr_watched *watched)
{
    hrr_marks_free(&watched->marks);
    free(watched->mirror);
    free(watched->seen);
    free(watched);
}

void hrr_shared_unwatch(struct hrr_shared *shared, struct hrr_watched *watched)
{
    if (shared->softgpu)
        shared->softgpu->track(watched->on_gpu, watched->size, false);
    hrr_range_map_remove(&shared->watched, watched->start);
    hrr_range_map_remove(&shared->on_gpu, watched->on_gpu);
    free_watched(watched);
}

/* The call that ended what lay there went unseen, as when a device is reset. */
static void displace(struct hrr_shared *shared, struct hrr_range_map *map, uint64_t start,
                     uint64_t size)
{
    for (const struct hrr_range *old; (old = hrr_range_map_overlap(map, start, size));)
        hrr_shared_unwatch(shared, old->pointer);
}

static bool start_watching(struct hrr_shared *shared, struct hrr_watched *watched)
{
    displace(shared, &shared->watched, watched->start, watched->size);
    displace(shared, &shared->on_gpu, watched->on_gpu, watched->size);
    watched->mirror = calloc(1, watched->size);
    watched->seen = shared->softgpu ? NULL : malloc(watched->size);
    if (watched->seen)
        memcpy(watched->seen, watched->live, watched->size);
    return watched->mirror && hrr_marks_init(&watched->marks, watched->size) &&
           (shared->softgpu ? shared->softgpu->track(watched->on_gpu, watched->size, true)
                            : watched->seen != NULL) &&
           hrr_range_map_insert(&shared->watched, watched->start, watched->size, watched, NULL) &&
           hrr_range_map_insert(&shared->on_gpu, watched->on_gpu, watched->size, watched, NULL);
}

bool hrr_shared_watch(struct hrr_replay_call *call, uint64_t recorded, struct hrr_watched **watched)
{
    struct hrr_replay_memory *memory = call->replay->memory;
    const struct hrr_counterpart *allocation =
        hrr_counterparts_find(&memory->allocations, recorded);

    /* If the call that made it was not replayed, that has been reported. */
    *watched = hrr_watched_at(memory->shared, recorded);
    if (*watched || !allocation || !allocation->recorded.host)
        return true;
    struct hrr_watched *made = malloc(sizeof *made);
    if (!made)
        return hrr_replay_fail_memory(call);
    *made = (struct hrr_watched){
        .start = allocation->recorded.start,
        .size = allocation->recorded.size,
        .live = hrr_pointer_to(allocation->live),
        .on_gpu = hrr_counterpart_on_gpu(allocation),
        .is_fresh = true,
    };
    if (!start_watching(memory->shared, made)) {
        hrr_shared_unwatch(memory->shared, made);
        return hrr_replay_fail_memory(call);
    }
    memory->shared->runs_singly = true;
    *watched = made;
    return true;
}

void hrr_work_note(const struct hrr_shared *shared, const struct hrr_work *work,
                   enum hrr_section section, const char *text)
{
    hrr_report_add(shared->replay->report, &(struct hrr_finding){.section = section,
                                                                 .index = work->index,
                                                                 .node = HRR_NO_NODE,
                                                                 .api = work->api,
                                                                 .text = text});
}

bool hrr_range_history_add(const struct hrr_shared *shared, const char *topic, uint64_t number,
                           uint64_t start, uint64_t size)
{
    struct hrr_history_range range = {number, start, size};

    /* What a probe does is not what the program did. */
    return hrr_report_pass(shared->replay->report)->is_probe ||
           hrr_history_add(shared->replay->report, topic, &range, sizeof range);
}

static int by_number(const void *first, const void *second)
{
    uint64_t a = ((const struct hrr_history_range *)first)->number;
    uint64_t b = ((const struct hrr_history_range *)second)->number;

    return (a > b) - (a < b);
}

bool hrr_range_history_load(const struct hrr_shared *shared, const char *topic,
                            struct hrr_range_history *history)
{
    struct hrr_buffer *records = &history->records;

    if (!hrr_history_read(shared->replay->report, topic, records))
        return false;
    struct hrr_history_range *ranges = (struct hrr_history_range *)records->data;
    size_t count = 0;
    for (size_t i = 0; i < records->size / sizeof *ranges; i++) {
        ranges[count] = ranges[i];
        count = ranges[i].number == HRR_HISTORY_RESTART ? 0 : count + 1;
    }
    records->size = count * sizeof *ranges;
    if (count)
        qsort(ranges, count, sizeof *ranges, by_number);
    return true;
}

const struct hrr_history_range *hrr_range_history_find(const struct hrr_range_history *history,
                                                       uint64_t number, size_t *count)
{
    const struct hrr_history_range *ranges =
        (const struct hrr_history_range *)history->records.data;
    size_t total = history->records.size / sizeof *ranges;
    size_t first = 0;

    for (size_t end = total; first < end;) {
        size_t middle = first + (end - first) / 2;

        if (ranges[middle].number < number)
            first = middle + 1;
        else
            end = middle;
    }
    for (*count = 0; first + *count < total && ranges[first + *count].number == number;)
        ++*count;
    return *count ? ranges + first : NULL;
}
