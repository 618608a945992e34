#include "playback/engine/memory/pointers.h"

#include "common/arithmetic.h"
#include "playback/engine/handles.h"
#include "playback/options.h"

#include <string.h>
#include <sys/mman.h>

enum {
    WORD = sizeof(uint64_t),
};

static const char *how_to_move_less(const struct hrr_replay_call *call)
{
    return call->replay->options->no_placement
               ? "replay without --no-placement, so that less memory moves"
               : "memory from hipHostRegister can move, so use hipHostMalloc, and record again";
}

static uint64_t load(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static bool is_like_address(uint64_t word)
{
    return word >> 40 != 0 && word >> 47 == 0;
}

/*
 * Two small integers side by side spell an address just past a multiple of 4 GiB, so an allocation
 * that spans one is hit by most large arrays of indexes. Such a word is told from a pointer by its
 * neighbours: they are small too, and only a sorted array repeats its high half.
 */
static bool is_pair_of_integers(const struct hrr_counterpart *allocation, const uint8_t *bytes,
                                size_t size, size_t offset)
{
    enum {
        HALF = sizeof(uint32_t),
        REACH = 16 * HALF,
        LIMIT = 1 << 24
    };
    uint64_t word = load(bytes + offset);
    uint32_t low = (uint32_t)word;
    uint32_t high = (uint32_t)(word >> 32);
    if (size < REACH || offset % HALF != 0 || allocation->recorded.start >= word - low ||
        !hrr_counterpart_has_moved(allocation))
        return false;
    for (size_t at = offset < REACH ? 0 : offset - REACH; at + HALF <= size && at <= offset + REACH;
         at += HALF) {
        uint32_t number;
        memcpy(&number, bytes + at, HALF);
        if (number >= LIMIT || (number == high && at != offset + HALF && high - low > 1))
            return false;
    }
    return true;
}

static size_t translate(struct hrr_replay_call *call, void *data, size_t size, bool may_be_array)
{
    struct hrr_replay *replay = call->replay;
    const struct hrr_counterparts *table = &replay->memory->allocations;
    const uint64_t low = table->moved_low;
    const uint64_t span = table->moved_span;
    size_t step = hrr_pointer_step(size);
    uint8_t *bytes = data;
    size_t changed = 0;
    for (size_t offset = 0; span && offset + WORD <= size; offset += step) {
        uint64_t word = load(bytes + offset);
        const struct hrr_counterpart *allocation =
            word - low < span ? hrr_counterparts_resolve(table, word) : NULL;
        if (allocation && may_be_array && is_pair_of_integers(allocation, bytes, size, offset)) {
            hrr_replay_note(
                call, HRR_SECTION_SUSPECT,
                "two small integers in its data also form the address of memory that replay has "
                "moved; they were left alone, which is wrong if they are a pointer: %s",
                how_to_move_less(call));
        } else if (allocation) {
            changed += hrr_counterpart_has_moved(allocation);
            word = hrr_counterpart_live(allocation, word);
            memcpy(bytes + offset, &word, WORD);
            offset += WORD - step;
        }
    }
    hrr_handles_translate(replay->handles, data, size, false);
    return changed;
}

void hrr_pointers_note_guess(struct hrr_replay_call *call)
{
    hrr_replay_note(call, HRR_SECTION_SUSPECT,
                    "a word in its data was taken for a pointer to memory that has moved, and was "
                    "rewritten, which is wrong if it was a plain number: %s",
                    how_to_move_less(call));
}

void hrr_pointers_translate(struct hrr_replay_call *call, void *data, size_t size)
{
    if (translate(call, data, size, true))
        hrr_pointers_note_guess(call);
}

size_t hrr_pointers_translate_arguments(struct hrr_replay_call *call, void *data, size_t size)
{
    return translate(call, data, size, false);
}

static bool stands_for(const struct hrr_counterpart *allocation, uint64_t recorded, uint64_t live)
{
    return allocation && hrr_counterpart_live(allocation, recorded) == live;
}

/*
 * Device code can hand out addresses that no call gave: of a function, a global or its own heap.
 * Two unknown words are taken for such a pair if they agree within a page and ours is mapped.
 */
static bool learn(struct hrr_replay_call *call, uint64_t recorded, uint64_t live)
{
    struct hrr_counterparts *table = &call->replay->memory->allocations;
    unsigned char resident;
    if (!is_like_address(recorded) || !is_like_address(live) ||
        recorded % HRR_PAGE != live % HRR_PAGE || hrr_counterparts_resolve(table, recorded) ||
        hrr_counterparts_find_live(table, live) ||
        mincore(hrr_pointer_to(hrr_round_down(live, HRR_PAGE)), HRR_PAGE, &resident) != 0)
        return false;
    struct hrr_allocation byte = {.start = recorded, .size = 1, .index = HRR_NO_CALL};
    if (!hrr_counterparts_add(table, byte, live))
        return false;
    hrr_replay_note(call, HRR_SECTION_NOTE,
                    "the data holds an address that only device code knew, such as a function's; "
                    "it was paired with this run's, and not compared");
    return true;
}

static bool is_live_form(struct hrr_replay_call *call, uint64_t recorded, uint64_t live)
{
    const struct hrr_counterparts *table = &call->replay->memory->allocations;
    return recorded - table->moved_low < table->moved_span &&
           (stands_for(hrr_counterparts_resolve(table, recorded), recorded, live) ||
            stands_for(hrr_counterparts_resolve(table, recorded - 1), recorded, live) ||
            stands_for(hrr_counterparts_resolve_freed(table, recorded), recorded, live));
}

void hrr_pointers_restore(struct hrr_replay_call *call, const void *expected, void *actual,
                          size_t size)
{
    const uint8_t *wanted = expected;
    uint8_t *bytes = actual;
    hrr_handles_translate(call->replay->handles, actual, size, true);
    for (size_t offset = 0; offset + WORD <= size; offset++) {
        uint64_t recorded = load(wanted + offset);
        uint64_t live = load(bytes + offset);
        if (recorded != live && (is_live_form(call, recorded, live) ||
                                 (offset % WORD == 0 && learn(call, recorded, live))))
            memcpy(bytes + offset, &recorded, WORD);
    }
}

void hrr_pointers_translate_back(struct hrr_replay *replay, void *data, size_t size)
{
    struct hrr_counterparts *table = &replay->memory->allocations;
    uint8_t *bytes = data;
    pthread_mutex_lock(&table->lock);
    for (size_t offset = 0; offset + WORD <= size; offset += sizeof(uint32_t)) {
        uint64_t word = load(bytes + offset);
        const struct hrr_range *range =
            word >> 47 == 0 ? hrr_range_map_floor(&table->by_live, word) : NULL;
        if (range && word - range->start <= range->size) {
            word += ((const struct hrr_counterpart *)range->pointer)->recorded.start - range->start;
            memcpy(bytes + offset, &word, WORD);
            offset += sizeof(uint32_t);
        }
    }
    pthread_mutex_unlock(&table->lock);
    hrr_handles_translate(replay->handles, data, size, true);
}
