#include "playback/engine/memory/tokens.h"

#include "model/api/leaves.h"
#include "model/api/slot.h"
#include "model/attachments.h"
#include "playback/engine/hip.h"
#include "playback/ranks.h"

#include <hrr/archive.h>

static bool key_in(const struct hrr_value *attachments, struct hrr_hash *key)
{
    struct hrr_attachment token;
    bool found = hrr_attachments_find(attachments, HRR_ATTACHED_TOKEN, &token);
    *key = token.token;
    return found;
}

static void *handle_of(const struct hrr_replay_call *call, size_t *size)
{
    struct hrr_slot slot =
        hrr_slot_by_role(call->signature->arguments, call->arguments, HRR_ROLE_TOKEN);
    return hrr_slot_object(&slot, NULL, size);
}

bool hrr_token_publish(struct hrr_replay_call *call)
{
    struct hrr_hash key;
    size_t size;
    const void *handle = handle_of(call, &size);
    return !call->replay->ranks || !handle || !key_in(&call->recorded->after, &key) ||
           hrr_ranks_publish(call->replay->ranks, key, handle, size) ||
           hrr_replay_refuse(call, "the ranks export more handles than replay has room for");
}

bool hrr_token_fetch(struct hrr_replay_call *call)
{
    struct hrr_hash key;
    size_t size;
    void *handle = handle_of(call, &size);
    if (!handle || (key_in(&call->recorded->before, &key) &&
                    hrr_ranks_find(call->replay->ranks, key, handle, size)))
        return true;
    /* An import that failed gave nothing to later calls. A handle of zeros could fail otherwise. */
    if (call->recorded_status != HRR_HIP_SUCCESS) {
        hrr_replay_note(call, HRR_SECTION_NOTE,
                        "skipped: it failed when recorded, on a handle that no rank exported");
        return false;
    }
    return hrr_replay_refuse(call, "the process that exported its handle is not in the archive, "
                                   "or is not being replayed with this one");
}
