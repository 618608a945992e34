#include "playback/engine/memory/gate.h"

#include "common/clock.h"
#include "model/api/hip_flags.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/state.h"
#include "playback/engine/operations.h"

#include <unistd.h>

#define PATIENCE (2000 * HRR_MILLISECOND)

enum {
    PAUSE_US = 50,
};

static _Thread_local bool has_own_stream;

void hrr_gate_follow(struct hrr_gate *gate, const struct hrr_replay_call *call)
{
    unsigned effect = call->function->effect;
    has_own_stream |= call->function->per_thread;
    if (effect != HRR_EFFECT_CREATE_STREAM && effect != HRR_EFFECT_DESTROY_STREAM &&
        effect != HRR_EFFECT_BEGIN_CAPTURE && effect != HRR_EFFECT_END_CAPTURE &&
        effect != HRR_EFFECT_RESET_DEVICE)
        return;
    uint64_t stream = hrr_leaf_load(hrr_memory_leaf(call, HRR_ROLE_STREAM), 0);
    struct hrr_map_entry *entry;
    pthread_mutex_lock(&gate->lock);
    gate->captures = call->replay->operations->is_capturing;
    if (effect == HRR_EFFECT_RESET_DEVICE)
        hrr_map_free(&gate->blocking);
    else if (effect == HRR_EFFECT_DESTROY_STREAM && call->phase == HRR_PHASE_REBUILD)
        hrr_map_remove(&gate->blocking, stream);
    else if (effect == HRR_EFFECT_CREATE_STREAM &&
             !(hrr_leaf_load(hrr_memory_leaf(call, HRR_ROLE_FLAGS), 0) &
               HRR_FLAG_STREAM_NON_BLOCKING) &&
             (entry = hrr_map_insert(&gate->blocking, stream)))
        entry->number = (uint64_t)call->recorded->device;
    pthread_mutex_unlock(&gate->lock);
}

static bool is_busy(uint64_t stream)
{
    return HRR_HIP(hipStreamQuery, hrr_pointer_to(stream)) == HRR_HIP_NOT_READY;
}

static bool any_is_busy(const struct hrr_gate *gate, int device)
{
    /* The question would end a capture. */
    if (gate->captures)
        return false;
    for (const struct hrr_map_entry *entry = NULL; (entry = hrr_map_next(&gate->blocking, entry));)
        if (entry->number == (uint64_t)device && is_busy(entry->key))
            return true;
    /* The legacy stream comes last, since asking about it can make it wait for the others. */
    return (has_own_stream && is_busy(HRR_STREAM_PER_THREAD)) || is_busy(HRR_STREAM_LEGACY);
}

bool hrr_gate_is_open(struct hrr_gate *gate, int device, bool waits)
{
    uint64_t deadline = hrr_now() + PATIENCE;
    bool busy;
    pthread_mutex_lock(&gate->lock);
    while ((busy = any_is_busy(gate, device)) && waits && !gate->given_up && hrr_now() < deadline) {
        pthread_mutex_unlock(&gate->lock);
        usleep(PAUSE_US);
        pthread_mutex_lock(&gate->lock);
    }
    gate->given_up = busy && (waits || gate->given_up);
    pthread_mutex_unlock(&gate->lock);
    return !busy;
}
