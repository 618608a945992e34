/* --find-nan on the software GPU, which finds the instruction. This adds who wrote its operands. */
#include "common/range_map.h"
#include "playback/engine/launch/message.h"
#include "playback/engine/launch/snapshot.h"

#include <math.h>

struct writers {
    pthread_mutex_t lock;
    /*
     * To the dispatch of the last copy or fill, or of a later kernel whose values there were not
     * finite. So it is right about any value that is not finite.
     */
    struct hrr_range_map by_address;
    bool has_reported;
};

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->find_nan && hrr_snapshot_watcher(replay);
}

static bool note_writer(const struct hrr_event *event, uint64_t address, uint64_t size,
                        const struct hrr_dispatch *dispatch)
{
    struct writers *writers = event->state;

    pthread_mutex_lock(&writers->lock);
    bool succeeded =
        dispatch && hrr_range_map_assign(&writers->by_address, address, size, (uintptr_t)dispatch);
    pthread_mutex_unlock(&writers->lock);
    return succeeded || hrr_tool_fail_memory(event);
}

static bool copy(const struct hrr_event *event)
{
    const struct hrr_box *to = &event->copy->to.box;

    return !to->width ||
           note_writer(event, to->start, hrr_box_extent(to), hrr_dispatch_of_call(event->call));
}

/* In any type: a half, a bfloat or float, or a double's high word. */
static bool has_infinity(uint32_t word)
{
    uint32_t high = word >> 16 & 0x7fff;
    uint32_t low = word & 0x7fff;

    return high == 0x7c00 || high == 0x7f80 || low == 0x7c00 || low == 0x7f80 ||
           (word & 0x7fffffff) == 0x7ff00000;
}

static bool store(const struct hrr_event *event)
{
    const struct hrr_gpu_transfer *transfer = event->transfer;

    for (size_t i = 0; transfer->kind == HRR_GPU_WRITE && i < transfer->span_count; i++) {
        const struct hrr_gpu_span *span = &transfer->spans[i];
        bool is_infinite = false;

        for (unsigned word = 0; word * 4 < transfer->size; word++) {
            for (unsigned lane = 0; lane * transfer->size < span->size; lane++)
                is_infinite |= has_infinity(*hrr_gpu_word(transfer, span->lane + lane, word));
        }
        if (is_infinite && span->space == HRR_SPACE_GLOBAL &&
            !note_writer(event, span->address, span->size, transfer->site.dispatch))
            return false;
    }
    return true;
}

static void describe_operand(struct hrr_message *message, const struct writers *writers,
                             const struct hrr_gpu_operand *operand, const char *prefix)
{
    const struct hrr_item_access *origin = &operand->origin;
    const struct hrr_range *writer = hrr_range_map_find(&writers->by_address, origin->address);

    hrr_message_add(message, "%g", operand->value);
    if (origin->size > 0) {
        hrr_message_add(message, ", loaded from ");
        hrr_message_memory(message, prefix, origin);
    } else if (origin->site.instruction && !isfinite(operand->value)) {
        hrr_message_add(message, ", made by ");
        hrr_message_instruction(message, prefix, &origin->site);
    }
    if (origin->size > 0 && origin->space == HRR_SPACE_GLOBAL && writer &&
        !isfinite(operand->value)) {
        hrr_message_add(message, ", and written by ");
        hrr_message_work(message, prefix, writer->pointer);
    }
}

static void report(const struct hrr_event *event)
{
    const struct hrr_gpu_finding *found = event->finding;
    const char *prefix = "cause_"; /* for the first operand that is not finite */
    struct hrr_message message;

    if (!hrr_message_begin(&message, event->replay, "nan", &found->at.site, NULL))
        return;
    message.finding.is_survivable = false;
    hrr_message_add(&message, "the first NaN comes from ");
    hrr_message_site(&message, "", &found->at.site);
    for (size_t i = 0; i < found->operand_count; i++) {
        bool is_finite = isfinite(found->operands[i].value);

        hrr_message_add(&message, "; %s operand is ", i == 0 ? "one" : "another");
        describe_operand(&message, event->state, &found->operands[i], is_finite ? NULL : prefix);
        prefix = is_finite ? prefix : NULL;
    }
    hrr_message_add(&message, "; it is stored at ");
    hrr_message_memory(&message, "", &found->other);
    hrr_message_send(&message);
}

static bool report_first(const struct hrr_event *event)
{
    struct writers *writers = event->state;

    if (event->finding->kind != HRR_FOUND_NAN)
        return true;
    pthread_mutex_lock(&writers->lock);
    if (!writers->has_reported)
        report(event);
    writers->has_reported = true;
    pthread_mutex_unlock(&writers->lock);
    return true;
}

const struct hrr_tool hrr_find_nan_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct writers),
    .needs = HRR_NEED_SETTLING,
    .gpu_checks = HRR_CHECK_NAN | HRR_CHECK_ACCESSES,
    .on = {[HRR_ON_COPY] = copy, [HRR_ON_ACCESS] = store, [HRR_ON_FINDING] = report_first},
};
