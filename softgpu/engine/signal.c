#include "softgpu/engine/signal.h"

#include "softgpu/engine/events.h"
#include "softgpu/engine/thread.h"

amd_signal_t *hrr_signal_memory(hsa_signal_t signal)
{
    return hrr_host_pointer(signal.handle);
}

static _Atomic int64_t *value_of(amd_signal_t *memory)
{
    return (_Atomic int64_t *)&memory->value;
}

bool hrr_condition_holds(void *condition)
{
    const struct hrr_condition *wanted = condition;

    if (!wanted->signal.handle)
        return true;

    int64_t value = *value_of(hrr_signal_memory(wanted->signal)) & ~wanted->ignored_bits;
    switch (wanted->comparison) {
    case HSA_SIGNAL_CONDITION_EQ:
        return value == wanted->operand;
    case HSA_SIGNAL_CONDITION_NE:
        return value != wanted->operand;
    case HSA_SIGNAL_CONDITION_LT:
        return value < wanted->operand;
    case HSA_SIGNAL_CONDITION_GTE:
        break;
    }
    return value >= wanted->operand;
}

void hrr_signal_complete(hsa_signal_t signal, uint64_t start_time, uint64_t end_time)
{
    amd_signal_t *memory = hrr_signal_memory(signal);

    if (!memory)
        return;

    /* Its owner may destroy it as soon as the value changes. */
    uint32_t event = memory->event_mailbox_ptr ? memory->event_id : 0;
    memory->start_ts = start_time;
    memory->end_ts = end_time;
    --*value_of(memory);
    if (event)
        hrr_event_set(event);
    hrr_announce_change();
}
