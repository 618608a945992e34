/* The system's clocks, in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define HRR_NS_PER_SECOND UINT64_C(1000000000)

static inline uint64_t hrr_clock_read_ns(clockid_t which)
{
    struct timespec now;

    clock_gettime(which, &now);
    return (uint64_t)now.tv_sec * HRR_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* Monotonic. */
static inline uint64_t hrr_now(void)
{
    return hrr_clock_read_ns(CLOCK_MONOTONIC);
}
