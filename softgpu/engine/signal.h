/* HSA's signals: 64-bit values in memory, which the host and the GPUs change and wait on. */
#pragma once

#include <hsa/amd_hsa_signal.h>
#include <stdbool.h>

struct hrr_condition {
    hsa_signal_t signal; /* with none, the condition always holds */
    hsa_signal_condition_t comparison;
    int64_t operand;
    int64_t ignored_bits;
};

amd_signal_t *hrr_signal_memory(hsa_signal_t signal);

/* `condition` is a struct hrr_condition. */
bool hrr_condition_holds(void *condition);

/* Records when a packet ran, in GPU ticks, and counts its signal down. It may have none. */
void hrr_signal_complete(hsa_signal_t signal, uint64_t start_time, uint64_t end_time);
