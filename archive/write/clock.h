/* The cheapest steady clock. Its unit is unknown, so a part stores how ticks relate to time. */
#pragma once

#include "common/clock.h"

#include <stdbool.h>
#include <stdint.h>

struct hrr_call_clock {
    bool counts_cycles;
    bool is_told; /* it shows `told_ns`, and starts at 0 */
    uint64_t told_ns;
    uint64_t start_ticks;
    uint64_t start_ns;
};

void hrr_clock_start(struct hrr_call_clock *clock);

/* The ticks and the nanoseconds since the start, taken together. */
void hrr_clock_sample(const struct hrr_call_clock *clock, uint64_t *ticks, uint64_t *ns);

static inline uint64_t hrr_clock_ticks(const struct hrr_call_clock *clock)
{
    /* Single cycles are noise, which would cost bytes in every record. */
    if (clock->counts_cycles)
        return __builtin_ia32_rdtsc() >> 3;
    return clock->is_told ? clock->told_ns : hrr_now();
}
