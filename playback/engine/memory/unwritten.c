#include "playback/engine/memory/unwritten.h"

#include "common/arithmetic.h"
#include "common/hash.h"
#include "common/map.h"
#include "common/number.h"
#include "playback/engine/memory/given.h"
#include "playback/history.h"
#include "playback/report_store.h"

#include <hrr/archive.h>
#include <stdlib.h>

#define TOPIC "unwritten"
#define WORD_BITS 64

/* The bytes of one piece that held one fill. A piece that was as recorded has no mask. */
struct mask {
    uint64_t key;
    uint64_t size;
    uint64_t bits[];
};

struct hrr_unwritten {
    uint8_t fill; /* of this pass */
    struct hrr_given given;
    struct hrr_buffer history;
    struct hrr_map masks; /* in the history, by key */
    uint64_t left_out;
};

static size_t size_of_mask(uint64_t piece_size)
{
    return sizeof(struct mask) + hrr_round_up(piece_size, WORD_BITS) / WORD_BITS * sizeof(uint64_t);
}

static bool index_masks(struct hrr_unwritten *unwritten)
{
    for (size_t offset = 0; offset < unwritten->history.size;) {
        struct mask *mask = (void *)(unwritten->history.data + offset);

        if (!hrr_map_put(&unwritten->masks, mask->key, mask))
            return false;
        offset += size_of_mask(mask->size);
    }
    return true;
}

struct hrr_unwritten *hrr_unwritten_new(struct hrr_replay *replay)
{
    struct hrr_unwritten *unwritten = calloc(1, sizeof *unwritten);

    if (!unwritten)
        return NULL;
    unwritten->fill = hrr_report_pass(replay->report)->variation.fill;
    if (hrr_history_read(replay->report, TOPIC, &unwritten->history) && index_masks(unwritten))
        return unwritten;
    hrr_buffer_free(&unwritten->history);
    hrr_map_free(&unwritten->masks);
    free(unwritten);
    return NULL;
}

uint8_t hrr_unwritten_allocate(struct hrr_unwritten *unwritten, struct hrr_replay_call *call,
                               const struct hrr_allocation_origin *origin, bool is_pooled)
{
    if (!unwritten->fill || origin->host || call->function->effect == HRR_EFFECT_FIND_GLOBAL ||
        call->function->effect == HRR_EFFECT_IMPORT ||
        !hrr_given_forget(&unwritten->given, call, origin->live, origin->size))
        return 0;

    bool is_backed = call->function->effect == HRR_EFFECT_ALLOCATE &&
                     !(call->function->traits & HRR_TRAIT_RESERVES) &&
                     !call->operation->order.captured;
    /* The software GPU fills what it hands out, and only the pages that are touched. */
    return is_backed && (is_pooled || !call->replay->softgpu) ? unwritten->fill : 0;
}

bool hrr_unwritten_follow(struct hrr_unwritten *unwritten, struct hrr_replay_call *call)
{
    return !unwritten->fill || hrr_given_follow(&unwritten->given, call);
}

static uint64_t key_of(const struct hrr_replay_call *call, const struct hrr_result_piece *piece,
                       uint8_t fill)
{
    uint64_t parts[] = {call->recorded->index, hrr_result_address(piece, 0), piece->size,
                        piece->part, fill};

    return hrr_hash_bytes(parts, sizeof parts).low;
}

/* Adds this pass's mask to the history, and returns it for free(). */
static struct mask *note_mask(const struct hrr_unwritten *unwritten, struct hrr_replay_call *call,
                              const struct hrr_result_piece *piece)
{
    struct mask *mask = calloc(1, size_of_mask(piece->size));

    if (!mask) {
        hrr_replay_fail_memory(call);
        return NULL;
    }
    *mask = (struct mask){.key = key_of(call, piece, unwritten->fill), .size = piece->size};
    for (size_t i = 0; i < piece->size; i++) {
        if (piece->actual[i] == unwritten->fill &&
            !hrr_given_holds(&unwritten->given,
                             piece->live + (hrr_result_address(piece, i) - piece->box.start)))
            mask->bits[i / WORD_BITS] |= UINT64_C(1) << i % WORD_BITS;
    }
    hrr_history_add(call->replay->report, TOPIC, mask, size_of_mask(piece->size));
    return mask;
}

static bool held(const struct mask *mask, uint8_t fill, const struct hrr_result_piece *piece,
                 size_t i)
{
    return mask ? mask->bits[i / WORD_BITS] >> i % WORD_BITS & 1 : piece->expected[i] == fill;
}

void hrr_unwritten_leave_out(struct hrr_unwritten *unwritten, struct hrr_replay_call *call,
                             const struct hrr_result_piece *piece)
{
    if (unwritten->fill == HRR_FIRST_FILL) {
        free(note_mask(unwritten, call, piece));
        return;
    }

    struct mask *own =
        unwritten->fill == HRR_SECOND_FILL ? note_mask(unwritten, call, piece) : NULL;
    const struct mask *first = hrr_map_get(&unwritten->masks, key_of(call, piece, HRR_FIRST_FILL));
    const struct mask *second =
        own ? own : hrr_map_get(&unwritten->masks, key_of(call, piece, HRR_SECOND_FILL));

    for (size_t i = 0; (first || second) && i < piece->size; i++) {
        if (piece->actual[i] != piece->expected[i] && held(first, HRR_FIRST_FILL, piece, i) &&
            held(second, HRR_SECOND_FILL, piece, i)) {
            piece->actual[i] = piece->expected[i];
            unwritten->left_out++;
        }
    }
    call->replay->report->store->testimony.has_unwritten = unwritten->left_out > 0;
    free(own);
}

void hrr_unwritten_finish(const struct hrr_unwritten *unwritten, struct hrr_replay *replay)
{
    if (unwritten->left_out)
        hrr_report_note(
            replay->report, HRR_SECTION_NOTE,
            "%s bytes that nothing wrote, such as padding, differ and were not compared",
            hrr_number_format(unwritten->left_out).text);
}
