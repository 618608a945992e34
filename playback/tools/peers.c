#include "playback/tools/peers.h"

#include "common/arithmetic.h"
#include "model/api/hip_flags.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/memory.h"

#include <stdlib.h>

bool hrr_peers_follow(struct hrr_peers *peers, const struct hrr_replay_call *call)
{
    unsigned effect = call->function->effect;
    struct hrr_allocation_origin origin;

    if (call->outcome != HRR_OUTCOME_REPLAYED || call->recorded_status != HRR_HIP_SUCCESS ||
        (effect != HRR_EFFECT_EXPORT && effect != HRR_EFFECT_IMPORT &&
         effect != HRR_EFFECT_RELEASE))
        return true;

    uint64_t address = call->operation->address;
    struct hrr_range *known = hrr_range_map_find(&peers->shared, address);
    if (known && effect == HRR_EFFECT_RELEASE) {
        free(known->pointer);
        hrr_range_map_remove(&peers->shared, known->start);
    }
    return known || effect == HRR_EFFECT_RELEASE ||
           !hrr_replay_memory_origin(call->replay, hrr_replay_memory_to_live(call->replay, address),
                                     &origin) ||
           hrr_range_map_insert(&peers->shared, origin.recorded, origin.size, NULL, NULL);
}

static void upload_changes(struct hrr_script *script, int device, const struct hrr_range *range,
                           const uint8_t *bytes)
{
    const uint8_t *supplied = range->pointer;

    for (uint64_t offset = 0; offset < range->size; offset += HRR_CHECKPOINT_BLOCK) {
        size_t size = hrr_lesser(range->size - offset, HRR_CHECKPOINT_BLOCK);

        if (supplied && memcmp(supplied + offset, bytes + offset, size) == 0)
            continue;
        /* The work so far must find the bytes that it found here. */
        hrr_checkpoint_wait(script, device);
        hrr_checkpoint_upload(script, device, range->start + offset, bytes + offset, size);
    }
}

bool hrr_peers_supply(struct hrr_peers *peers, struct hrr_script *script,
                      const struct hrr_replay_call *call, struct hrr_error *error)
{
    int device = call->recorded->device;

    if (peers->shared.count &&
        !hrr_replay_await_idle(call->replay, UINT64_C(1) << device % 64, error))
        return false;
    for (struct hrr_range *range = NULL; (range = hrr_range_map_next(&peers->shared, range));) {
        void *live = (void *)hrr_replay_memory_to_live(call->replay, range->start);
        uint8_t *bytes = malloc(range->size);

        if (!bytes)
            return hrr_fail_memory(error);
        if (HRR_HIP(hipMemcpy, bytes, live, range->size, HRR_COPY_ANY_KIND) != HRR_HIP_SUCCESS) {
            free(bytes);
            return hrr_fail(error, HRR_ERROR_SYSTEM, "HIP cannot read memory that the ranks share");
        }
        upload_changes(script, device, range, bytes);
        free(range->pointer);
        range->pointer = bytes;
    }
    return true;
}
