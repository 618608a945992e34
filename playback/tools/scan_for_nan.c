/* --find-nan=TYPE on hardware, which shows only what each launch changed. */
#include "common/tolerance.h"
#include "playback/engine/launch/message.h"
#include "playback/engine/launch/snapshot.h"

#include <math.h>
#include <string.h>

/* The latest launch to have written an infinity, which may be the cause of a NaN. */
struct scan {
    const struct hrr_dispatch *made_infinity;
};

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->find_nan && !hrr_snapshot_watcher(replay);
}

static void report(const struct hrr_event *event, enum hrr_element_type type, uint64_t address)
{
    const struct scan *scan = event->state;
    struct hrr_item_access store = {.site.dispatch = event->launch->dispatch, .address = address};
    struct hrr_message message;

    if (!hrr_message_begin(&message, event->replay, "nan", &store.site, NULL))
        return;
    message.finding.is_survivable = false;
    hrr_message_add(&message, "the first %s NaN is stored at ", hrr_element_name(type));
    hrr_message_memory(&message, "", &store);
    if (scan->made_infinity) {
        hrr_message_add(&message, "; the last launch to store an infinity was ");
        hrr_message_work(&message, "cause_", scan->made_infinity);
    }
    hrr_message_add(&message, "; on the software GPU, --find-nan names the instruction");
    hrr_message_send(&message);
}

static bool scan_changes(const struct hrr_event *event)
{
    const struct hrr_snapshot *snapshot = event->launch->snapshot;
    enum hrr_element_type type = HRR_ELEMENT_F32;
    struct scan *scan = event->state;

    hrr_element_parse(event->replay->options->find_nan, &type);
    for (size_t i = 0, size = hrr_element_size(type); i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];

        if (!piece->after || memcmp(piece->before, piece->after, piece->size) == 0)
            continue;
        for (size_t offset = 0; offset + size <= piece->size; offset += size) {
            if (memcmp(piece->before + offset, piece->after + offset, size) == 0)
                continue;
            double value = hrr_element_read(type, piece->after + offset);

            if (isinf(value))
                scan->made_infinity = event->launch->dispatch;
            if (isnan(value)) {
                report(event, type, piece->address + offset);
                return true;
            }
        }
    }
    return true;
}

const struct hrr_tool hrr_scan_for_nan_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct scan),
    .needs = HRR_NEED_CHANGES,
    .on = {[HRR_ON_LAUNCHED] = scan_changes},
};
