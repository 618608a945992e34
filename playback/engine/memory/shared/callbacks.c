#include "playback/engine/memory/shared/callbacks.h"

#include "playback/engine/memory/checks.h"
#include "playback/engine/memory/due.h"
#include "playback/engine/memory/shared/accesses.h"
#include "playback/engine/memory/shared/results.h"

#include <stdlib.h>
#include <string.h>

/* The box has the bytes that the callback was about to change. */
static bool check_results(struct hrr_replay_call *call, const struct hrr_attachment *found,
                          const struct hrr_live_box *target)
{
    struct hrr_watched *watched;

    if (!target->allocation || !hrr_box_is_linear(&found->box))
        return true;
    uint8_t *bytes = malloc(found->data.size);
    bool ok = (bytes || hrr_replay_fail_memory(call)) &&
              hrr_shared_watch(call, found->box.start, &watched) &&
              hrr_replay_read_payload(call, &found->data, bytes) &&
              hrr_results_in_range(call, watched, found->box.start, found->box.width, bytes);
    free(bytes);
    return ok;
}

static bool act(struct hrr_replay_call *call, struct hrr_work *work,
                const struct hrr_attachment *item)
{
    struct hrr_live_box target;

    if (item->data.size == 0)
        return true;
    if (!hrr_box_locate(call, item, NULL, &target))
        return false;
    switch (item->kind) {
    case HRR_ATTACHED_DOWNLOAD:
        hrr_due_settle(call->replay->memory, &item->box);
        return hrr_check_download(call, item, &target);
    case HRR_ATTACHED_HOST_CHANGE:
        return check_results(call, item, &target);
    default:
        return hrr_box_write(call, &target) && hrr_accesses_write(call, work, &item->box, true);
    }
}

bool hrr_callback_stand_in(struct hrr_replay_call *call, struct hrr_work *work, uint64_t number)
{
    const char *name = hrr_attachment_name(HRR_ATTACHED_CALLBACK);
    const struct hrr_value *note = hrr_process_note(call->replay->process, name, number);
    struct hrr_attachment item;
    bool ok = true;

    for (size_t i = 0; ok && i < hrr_value_count(note); i++)
        ok = hrr_attachment_read(hrr_value_at(note, i), &item) ? act(call, work, &item)
                                                               : hrr_memory_damaged(call, name);
    hrr_results_report(call);
    return ok;
}
