#include "playback/engine/memory/change.h"

#include "common/arithmetic.h"
#include "playback/engine/memory/allocations.h"

#include <string.h>

enum {
    WORD = 4,
    FLAG_SIZE = 8,
};

static uint64_t word_size(const struct hrr_change *change, uint64_t offset)
{
    return hrr_lesser(change->box.width - offset % change->box.width, WORD);
}

static bool word_changed(const struct hrr_change *change, uint64_t offset)
{
    return memcmp(change->was + offset, change->now + offset, word_size(change, offset)) != 0;
}

bool hrr_change_next_run(const struct hrr_change *change, struct hrr_run *run)
{
    uint64_t size = hrr_box_size(&change->box);
    uint64_t offset = run->offset + run->size;
    while (offset < size && !word_changed(change, offset))
        offset += word_size(change, offset);
    if (offset == size)
        return false;
    uint64_t end = offset + word_size(change, offset);
    while (end % change->box.width && word_changed(change, end))
        end += word_size(change, end);
    *run = (struct hrr_run){offset, end - offset,
                            hrr_pointer_to(hrr_box_address(&change->box, offset))};
    return true;
}

bool hrr_change_is_untouched(const struct hrr_change *change, const struct hrr_run *run)
{
    return memcmp(run->live, change->was + run->offset, run->size) == 0;
}

uint64_t hrr_change_outstanding(const struct hrr_change *change)
{
    uint64_t count = 0;
    for (struct hrr_run run = {0}; hrr_change_next_run(change, &run);)
        for (uint64_t i = 0; i < run.size; i++)
            count += run.live[i] != change->now[run.offset + i];
    return count;
}

uint64_t hrr_change_make(const struct hrr_change *change, bool flags)
{
    uint64_t made = 0;
    for (struct hrr_run run = {0}; hrr_change_next_run(change, &run);) {
        if ((run.size <= FLAG_SIZE) != flags)
            continue;
        for (uint64_t i = 0; i < run.size; i += WORD) {
            struct hrr_run word = {run.offset + i, word_size(change, run.offset + i), run.live + i};
            if (hrr_change_is_untouched(change, &word)) {
                memcpy(word.live, change->now + word.offset, word.size);
                made += word.size;
            }
        }
    }
    return made;
}
