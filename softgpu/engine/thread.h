/* What the GPU's threads need of the system: a clock, sleep and wake-up. */
#pragma once

#include "common/clock.h"

#include <hrr/error.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Deadlines are times of hrr_now(). */
#define HRR_NEVER UINT64_MAX

void hrr_sleep_us(uint64_t microseconds);

/* The thread blocks the program's signals, which must reach the program's own threads. */
bool hrr_thread_start(pthread_t *thread, const char *name, void *(*run)(void *context),
                      void *context, struct hrr_error *error);

/* Wakes one thread. A ring is kept until a wait takes it. All zeros is a silent bell. */
struct hrr_bell {
    _Atomic uint32_t state;
};

void hrr_bell_ring(struct hrr_bell *bell);

/* Returns on a ring, at the deadline, or for no reason. Only one thread may wait on a bell. */
void hrr_bell_wait(struct hrr_bell *bell, uint64_t deadline);

/*
 * Hardware polls memory for what it waits for. Our threads sleep instead, until someone announces
 * that a signal may have changed. A plain store announces nothing, so they also look now and then.
 */
void hrr_announce_change(void);

/* Returns whether `is_over` came true before the deadline. */
bool hrr_wait_until(bool (*is_over)(void *context), void *context, uint64_t deadline);
