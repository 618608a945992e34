#include "playback/engine/memory/due.h"

#include <stdlib.h>

struct due {
    const char *api;
    uint64_t index;
};

bool hrr_due_expect(struct hrr_replay_call *call, uint64_t recorded)
{
    struct hrr_range_map *downloads = &call->replay->memory->downloads;
    if (call->recorded_status != 0 || recorded == UINT64_MAX)
        return true;
    const struct hrr_range *earlier = hrr_range_map_find(downloads, recorded);
    struct due *due = earlier ? earlier->pointer : malloc(sizeof *due);
    if (!due || !(earlier || hrr_range_map_insert(downloads, recorded, 1, due, NULL))) {
        free(due);
        return hrr_replay_fail_memory(call);
    }
    *due = (struct due){call->function->name, call->recorded->index};
    return true;
}

bool hrr_due_is_expected(const struct hrr_replay_memory *memory, uint64_t recorded)
{
    return hrr_range_map_find(&memory->downloads, recorded) != NULL;
}

static void forget(struct hrr_range_map *downloads, const struct hrr_range *download)
{
    free(download->pointer);
    hrr_range_map_remove(downloads, download->start);
}

void hrr_due_settle(struct hrr_replay_memory *memory, const struct hrr_box *box)
{
    const struct hrr_range *download;
    uint64_t row;
    for (uint64_t next = box->start; (download = hrr_range_map_ceiling(&memory->downloads, next)) &&
                                     hrr_box_next_row(box, download->start, &row);) {
        next = download->start + 1;
        if (row <= download->start)
            forget(&memory->downloads, download);
    }
}

static void report(const struct hrr_replay *replay, const struct due *due)
{
    hrr_report_add(
        replay->report,
        &(struct hrr_finding){
            .section = HRR_SECTION_DOUBT,
            .index = due->index,
            .api = due->api,
            .text = "the program did not wait for this download through HIP, so the recording "
                    "lacks its data: synchronize before exiting, and record again"});
}

void hrr_due_report(const struct hrr_replay *replay, uint64_t start, uint64_t size)
{
    struct hrr_range_map *downloads = &replay->memory->downloads;
    const struct hrr_range *download;
    while ((download = hrr_range_map_overlap(downloads, start, size))) {
        report(replay, download->pointer);
        forget(downloads, download);
    }
}
