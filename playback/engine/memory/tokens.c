#include "playback/engine/memory/tokens.h"

#include "model/api/leaves.h"
#include "model/api/slot.h"
#include "model/attachments.h"
#include "model/obstacle.h"
#include "playback/engine/hip.h"
#include "playback/ranks.h"

static void *handle_of(const struct hrr_replay_call *call, size_t *size)
{
    struct hrr_slot slot =
        hrr_slot_by_role(call->signature->arguments, call->arguments, HRR_ROLE_TOKEN);
    return hrr_slot_object(&slot, NULL, size);
}

bool hrr_token_publish(struct hrr_replay_call *call)
{
    struct hrr_attachment attached;
    size_t size;
    const void *handle = handle_of(call, &size);
    return !call->replay->ranks || !handle ||
           !hrr_attachments_find(&call->recorded->after, HRR_ATTACHED_TOKEN, &attached) ||
           hrr_ranks_publish(call->replay->ranks, attached.token, handle, size) ||
           hrr_replay_refuse(call, "the ranks export more handles than replay has room for");
}

bool hrr_token_fetch(struct hrr_replay_call *call)
{
    struct hrr_attachment attached;
    size_t size;
    void *handle = handle_of(call, &size);
    if (!handle || (hrr_attachments_find(&call->recorded->before, HRR_ATTACHED_TOKEN, &attached) &&
                    hrr_ranks_find(call->replay->ranks, attached.token, handle, size)))
        return true;
    /* An import that failed gave nothing to later calls. A handle of zeros could fail otherwise. */
    if (call->recorded_status != HRR_HIP_SUCCESS) {
        hrr_replay_note(call, HRR_SECTION_NOTE,
                        "skipped: it failed when recorded, on a handle that no rank exported");
        return false;
    }
    return hrr_replay_refuse(call, "%s", hrr_lone_import.reason);
}
