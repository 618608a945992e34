#include "softgpu/engine/signal.h"

#include "softgpu/memory/allocation.h"

#define SIGNALS_PER_BLOCK 512
#define EXPOSED_POLL_NS 1000000

/* Signals are recycled and never freed: the runtime may destroy one that we are still waking. */
static pthread_mutex_t free_lock = PTHREAD_MUTEX_INITIALIZER;
static SLIST_HEAD(, hrr_signal) free_signals;

static pthread_mutex_t watch_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, hrr_watch) all_watches;

static bool is_met_by(const struct hrr_condition *condition, int64_t value)
{
    value &= ~condition->ignored_bits;
    switch (condition->comparison) {
    case HSA_EQUAL:
        return value == condition->operand;
    case HSA_NOT_EQUAL:
        return value != condition->operand;
    case HSA_LESS:
        return value < condition->operand;
    case HSA_NOT_LESS:
        break;
    }
    return value >= condition->operand;
}

bool hrr_condition_holds(const struct hrr_condition *condition)
{
    return !condition->signal || is_met_by(condition, condition->signal->shared.value);
}

static void unlink_watch(struct hrr_watch *watch)
{
    struct hrr_signal *signal = watch->condition.signal;

    TAILQ_REMOVE(&signal->watches, watch, on_signal);
    LIST_REMOVE(watch, among_all);
    signal->watch_count--;
}

static void test_watch(struct hrr_watch *watch)
{
    watch->value = watch->condition.signal->shared.value;
    if (!is_met_by(&watch->condition, watch->value))
        return;
    unlink_watch(watch);
    watch->has_fired = true;
    watch->fire(watch->context);
}

void hrr_watch_start(struct hrr_watch *watch)
{
    struct hrr_signal *signal = watch->condition.signal;

    pthread_mutex_lock(&watch_lock);
    watch->has_fired = false;
    TAILQ_INSERT_TAIL(&signal->watches, watch, on_signal);
    LIST_INSERT_HEAD(&all_watches, watch, among_all);
    /* Count, then read the value. A store does the reverse, so one of us sees the other. */
    signal->watch_count++;
    test_watch(watch);
    pthread_mutex_unlock(&watch_lock);
}

/* Returns whether it had fired. */
static bool stop_watch(struct hrr_watch *watch)
{
    pthread_mutex_lock(&watch_lock);
    if (!watch->has_fired)
        test_watch(watch);
    if (!watch->has_fired)
        unlink_watch(watch);
    pthread_mutex_unlock(&watch_lock);
    return watch->has_fired;
}

static void test_watches_on(struct hrr_signal *signal)
{
    if (signal->watch_count == 0)
        return;
    pthread_mutex_lock(&watch_lock);
    for (struct hrr_watch *watch = TAILQ_FIRST(&signal->watches), *next; watch; watch = next) {
        next = TAILQ_NEXT(watch, on_signal);
        test_watch(watch);
    }
    pthread_mutex_unlock(&watch_lock);
}

void hrr_watches_recheck(void)
{
    pthread_mutex_lock(&watch_lock);
    for (struct hrr_watch *watch = LIST_FIRST(&all_watches), *next; watch; watch = next) {
        next = LIST_NEXT(watch, among_all);
        test_watch(watch);
    }
    pthread_mutex_unlock(&watch_lock);
}

static void ring(void *bell)
{
    hrr_bell_ring(bell);
}

bool hrr_condition_wait(const struct hrr_condition *condition, struct hrr_bell *bell,
                        uint64_t deadline, int64_t *value)
{
    struct hrr_watch watch = {.condition = *condition, .fire = ring, .context = bell};

    if (condition->signal->is_exposed) {
        uint64_t next_poll = hrr_now() + EXPOSED_POLL_NS;

        deadline = next_poll < deadline ? next_poll : deadline;
    }
    hrr_watch_start(&watch);
    hrr_bell_wait(bell, deadline);
    bool held = stop_watch(&watch);
    *value = watch.value;
    return held;
}

void hrr_signal_complete(struct hrr_signal *signal, uint64_t start_time)
{
    if (!signal)
        return;
    signal->shared.start_time = start_time;
    signal->shared.end_time = hrr_now();
    hsa_signal_subtract_relaxed(signal, 1);
}

static void add_free_signals(void)
{
    struct hrr_signal *block = hrr_shared_allocate(SIGNALS_PER_BLOCK * sizeof(*block));

    for (size_t i = 0; block && i < SIGNALS_PER_BLOCK; i++) {
        block[i].shared.kind = HSA_SIGNAL_KIND_USER;
        block[i].shared.mailbox_address = (uintptr_t)&block[i].mailbox;
        TAILQ_INIT(&block[i].watches);
        SLIST_INSERT_HEAD(&free_signals, &block[i], among_free);
    }
}

enum hsa_status hsa_signal_create(int64_t value, uint32_t consumer_count HSA_UNUSED,
                                  struct hrr_agent *const *consumers HSA_UNUSED,
                                  struct hrr_signal **signal)
{
    pthread_mutex_lock(&free_lock);
    if (SLIST_EMPTY(&free_signals))
        add_free_signals();
    *signal = SLIST_FIRST(&free_signals);
    if (*signal)
        SLIST_REMOVE_HEAD(&free_signals, among_free);
    pthread_mutex_unlock(&free_lock);
    if (!*signal)
        return HSA_OUT_OF_RESOURCES;
    (*signal)->shared.value = value;
    (*signal)->shared.start_time = 0;
    (*signal)->shared.end_time = 0;
    return HSA_OK;
}

enum hsa_status hsa_amd_signal_create(int64_t value, uint32_t consumer_count,
                                      struct hrr_agent *const *consumers,
                                      uint64_t attributes HSA_UNUSED, struct hrr_signal **signal)
{
    return hsa_signal_create(value, consumer_count, consumers, signal);
}

enum hsa_status hsa_signal_destroy(struct hrr_signal *signal)
{
    if (!signal)
        return HSA_BAD_SIGNAL;
    /* Its value may have changed with the watches not yet told. */
    test_watches_on(signal);
    /* A watch that is left would fire for the next owner, so such a signal is not recycled. */
    if (signal->watch_count != 0)
        return HSA_OK;
    signal->on_store = NULL;
    signal->is_exposed = false;
    pthread_mutex_lock(&free_lock);
    SLIST_INSERT_HEAD(&free_signals, signal, among_free);
    pthread_mutex_unlock(&free_lock);
    return HSA_OK;
}

enum hsa_status hsa_amd_signal_value_pointer(struct hrr_signal *signal, _Atomic int64_t **pointer)
{
    signal->is_exposed = true;
    *pointer = &signal->shared.value;
    return HSA_OK;
}

int64_t hsa_signal_load_scacquire(struct hrr_signal *signal)
{
    return signal->shared.value;
}

int64_t hsa_signal_load_relaxed(struct hrr_signal *signal)
{
    return signal->shared.value;
}

void hsa_signal_silent_store_relaxed(struct hrr_signal *signal, int64_t value)
{
    /* The runtime reuses a signal as soon as it reads 0, maybe before the watches were told. */
    test_watches_on(signal);
    signal->shared.value = value;
}

void hsa_signal_store_screlease(struct hrr_signal *signal, int64_t value)
{
    if (signal->on_store) {
        signal->on_store(signal->context);
        return;
    }
    hsa_signal_silent_store_relaxed(signal, value);
    test_watches_on(signal);
}

void hsa_signal_store_relaxed(struct hrr_signal *signal, int64_t value)
{
    hsa_signal_store_screlease(signal, value);
}

void hsa_signal_add_relaxed(struct hrr_signal *signal, int64_t amount)
{
    signal->shared.value += amount;
    test_watches_on(signal);
}

void hsa_signal_subtract_relaxed(struct hrr_signal *signal, int64_t amount)
{
    signal->shared.value -= amount;
    test_watches_on(signal);
}

int64_t hsa_signal_wait_scacquire(struct hrr_signal *signal, enum hsa_comparison comparison,
                                  int64_t operand, uint64_t timeout, uint32_t may_spin HSA_UNUSED)
{
    struct hrr_condition condition = {signal, comparison, operand, 0};
    struct hrr_bell bell = {0};
    int64_t value = signal->shared.value;
    uint64_t deadline;

    if (is_met_by(&condition, value))
        return value;
    if (__builtin_add_overflow(hrr_now(), timeout, &deadline))
        deadline = HRR_NEVER;
    while (hrr_now() < deadline) {
        if (hrr_condition_wait(&condition, &bell, deadline, &value))
            break;
    }
    return value;
}

enum hsa_status hsa_amd_profiling_get_async_copy_time(struct hrr_signal *signal,
                                                      struct hsa_time_span *span)
{
    *span = (struct hsa_time_span){signal->shared.start_time, signal->shared.end_time};
    return HSA_OK;
}

enum hsa_status hsa_amd_profiling_get_dispatch_time(struct hrr_agent *agent HSA_UNUSED,
                                                    struct hrr_signal *signal,
                                                    struct hsa_time_span *span)
{
    return hsa_amd_profiling_get_async_copy_time(signal, span);
}
