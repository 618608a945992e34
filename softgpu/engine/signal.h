/*
 * Signals, and watches on them. Whoever changes a signal tests its watches, so that nothing
 * scans or polls, and no value is missed however briefly it holds.
 */
#pragma once

#include "softgpu/abi/signal.h"
#include "softgpu/engine/thread.h"

#include <sys/queue.h>

struct hrr_condition {
    struct hrr_signal *signal;
    enum hsa_comparison comparison;
    int64_t operand;
    int64_t ignored_bits;
};

struct hrr_watch {
    struct hrr_condition condition;
    /* Runs once, under the lock of all watches, so it may only wake a thread or queue a job. */
    void (*fire)(void *context);
    void *context;
    bool has_fired;
    int64_t value; /* that met the condition */
    TAILQ_ENTRY(hrr_watch) on_signal;
    LIST_ENTRY(hrr_watch) among_all;
};

struct hrr_signal {
    _Alignas(64) struct hsa_signal_memory shared;
    uint64_t mailbox;
    /* Set on a queue's doorbell, where a store means that there are packets. */
    void (*on_store)(void *context);
    void *context;
    atomic_bool is_exposed; /* the program has the value's address, and may write it unseen */
    atomic_uint watch_count;
    TAILQ_HEAD(, hrr_watch) watches;
    SLIST_ENTRY(hrr_signal) among_free;
};

/* The condition under which work that depends on `signal` may start. */
static inline struct hrr_condition hrr_condition_done(struct hrr_signal *signal)
{
    return (struct hrr_condition){.signal = signal, .comparison = HSA_EQUAL};
}

/* A condition with no signal always holds. */
bool hrr_condition_holds(const struct hrr_condition *condition);

/*
 * Sleeps once on `bell`, and returns whether the condition held. If not, the deadline may not
 * have come yet. `value` gets the signal's value.
 */
bool hrr_condition_wait(const struct hrr_condition *condition, struct hrr_bell *bell,
                        uint64_t deadline, int64_t *value);

/* Fires it now if its condition holds, or else as soon as it does. */
void hrr_watch_start(struct hrr_watch *watch);

/* Tests every watch, after a kernel has changed some signal. */
void hrr_watches_recheck(void);

/* Records when a piece of work ran, and counts `signal` down. It may be NULL. */
void hrr_signal_complete(struct hrr_signal *signal, uint64_t start_time);
