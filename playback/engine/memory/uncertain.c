#include "playback/engine/memory/uncertain.h"

#include "common/array.h"
#include "common/clock.h"
#include "playback/engine/memory/pointers.h"
#include "playback/options.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LEAST_PATIENCE (1000 * HRR_MILLISECOND)
#define PATIENCE_FOR_KNOWN_FLAG (30 * HRR_MILLISECOND)

enum {
    SLOWDOWN = 4, /* how many times slower than recorded the GPU may be, and not seem stalled */
    WATCH_PAUSE_US = 10000,
    SETTLE_PAUSE_US = 50,
};

struct hrr_uncertain {
    struct hrr_replay *replay;
    /* With a kernel replaced or left out, bytes that the GPU leaves alone prove nothing. */
    bool strict;
    atomic_uint_fast64_t activity;
    atomic_size_t count;
    pthread_mutex_t lock; /* guards the rest, and changes of `count` */
    struct hrr_change *changes;
    size_t capacity;
    struct hrr_map flags; /* by live address: whether a flag there has ended a stall before */
    struct hrr_map made;  /* by allocation: the bytes that we wrote since its last check */
    bool watching;
};

struct hrr_uncertain *hrr_uncertain_new(struct hrr_replay *replay)
{
    struct hrr_uncertain *uncertain = calloc(1, sizeof *uncertain);
    if (!uncertain)
        return NULL;
    uncertain->replay = replay;
    uncertain->strict = replay->options->replace_kernel.count || replay->options->drop.count;
    pthread_mutex_init(&uncertain->lock, NULL);
    return uncertain;
}

static void sweep(struct hrr_uncertain *uncertain)
{
    size_t kept = 0;
    for (size_t i = 0; i < uncertain->count; i++) {
        if (uncertain->changes[i].done)
            free(uncertain->changes[i].was);
        else
            uncertain->changes[kept++] = uncertain->changes[i];
    }
    uncertain->count = kept;
}

static void report(struct hrr_uncertain *uncertain, const struct hrr_change *change, uint64_t made,
                   const char *text)
{
    struct hrr_map_entry *total = hrr_map_insert(&uncertain->made, change->allocation);
    if (total)
        total->number += made;
    hrr_report_add(uncertain->replay->report, &(struct hrr_finding){.section = HRR_SECTION_CAVEAT,
                                                                    .index = change->index,
                                                                    .api = change->api,
                                                                    .text = text});
}

static void force_runs(struct hrr_uncertain *uncertain, const struct hrr_change *change, bool flags)
{
    uint64_t made = hrr_change_make(change, flags);
    if (!made)
        return;
    struct hrr_map_entry *known = hrr_map_insert(&uncertain->flags, change->box.start);
    if (known)
        known->number = flags;
    report(uncertain, change, made,
           "an uncertain write: host memory changed while the GPU was using it, and the replay "
           "stalled until that change was made as if by the CPU");
}

/* Results come last, since most of them are the GPU's. */
static bool goes_with(const struct hrr_change *change, const struct hrr_change *first)
{
    return change->index == first->index &&
           (change->kind == HRR_CHANGE_RESULT) == (first->kind == HRR_CHANGE_RESULT);
}

/* Makes the changes of the oldest call that has any, once `stalled` is longer than they allow. */
static bool relieve(struct hrr_uncertain *uncertain, uint64_t stalled)
{
    const struct hrr_change *first = NULL;
    for (size_t i = 0; i < uncertain->count; i++) {
        const struct hrr_change *change = &uncertain->changes[i];
        if ((!first || (first->kind == HRR_CHANGE_RESULT && change->kind != HRR_CHANGE_RESULT)) &&
            hrr_change_outstanding(change))
            first = change;
    }
    bool due = false;
    for (size_t i = 0; first && i < uncertain->count; i++)
        due |=
            goes_with(&uncertain->changes[i], first) && stalled >= uncertain->changes[i].patience;
    if (!due)
        return false;
    /* A flag tells the GPU that data is ready, so the data goes first. */
    for (int flags = 0; flags <= 1; flags++) {
        for (size_t i = 0; i < uncertain->count; i++) {
            struct hrr_change *change = &uncertain->changes[i];
            change->done = goes_with(change, first);
            if (change->done)
                force_runs(uncertain, change, flags);
        }
        atomic_thread_fence(memory_order_seq_cst);
    }
    sweep(uncertain);
    return true;
}

static uint64_t total_outstanding(const struct hrr_uncertain *uncertain, unsigned kinds)
{
    uint64_t total = 0;
    for (size_t i = 0; i < uncertain->count; i++)
        if (kinds >> uncertain->changes[i].kind & 1)
            total += hrr_change_outstanding(&uncertain->changes[i]);
    return total;
}

static void *watch(void *context)
{
    struct hrr_uncertain *uncertain = context;
    uint64_t activity = 0;
    uint64_t least = UINT64_MAX;
    uint64_t since = hrr_now();
    for (;;) {
        usleep(WATCH_PAUSE_US);
        if (activity != uncertain->activity) {
            activity = uncertain->activity;
            least = UINT64_MAX;
            since = hrr_now();
            continue;
        }
        pthread_mutex_lock(&uncertain->lock);
        uint64_t left = total_outstanding(uncertain, ~0U);
        if (left < least || relieve(uncertain, hrr_now() - since)) {
            least = left;
            since = hrr_now();
        }
        pthread_mutex_unlock(&uncertain->lock);
    }
    return NULL;
}

void hrr_uncertain_touch(struct hrr_uncertain *uncertain)
{
    if (atomic_load_explicit(&uncertain->count, memory_order_relaxed))
        uncertain->activity++;
}

static uint64_t patience_for(const struct hrr_replay_call *call, enum hrr_change_kind kind,
                             const struct hrr_live_box *change)
{
    const struct hrr_uncertain *uncertain = call->replay->memory->uncertain;
    const struct hrr_call *recorded = call->recorded;
    uint64_t busy = kind == HRR_CHANGE_RESULT ? recorded->duration_ns : 0;
    if (change->allocation && change->allocation->busy &&
        recorded->entry_ns > change->allocation->busy_since_ns)
        busy += recorded->entry_ns - change->allocation->busy_since_ns;
    const struct hrr_map_entry *known = hrr_map_find(&uncertain->flags, (uintptr_t)change->live);
    uint64_t patience =
        known && known->number ? PATIENCE_FOR_KNOWN_FLAG : LEAST_PATIENCE + SLOWDOWN * busy;
    uint64_t watchdog = call->replay->options->sync_watchdog_ms;
    if (watchdog && watchdog < patience / HRR_MILLISECOND * 2)
        return watchdog * HRR_MILLISECOND / 2;
    return patience;
}

static bool load(struct hrr_replay_call *call, const struct hrr_live_box *source,
                 struct hrr_change *change)
{
    uint64_t size = source->payload->size;
    change->now = change->was + size;
    if (!hrr_replay_read_payload(call, source->payload, change->now))
        return false;
    hrr_box_gather(&source->box, source->mirror ? source->mirror : source->live, 0, change->was,
                   size);
    if (source->mirror)
        hrr_pointers_translate(call, change->was, size);
    if (source->mirror && change->kind == HRR_CHANGE_SHARED)
        hrr_box_scatter(&source->box, source->mirror, 0, change->now, size);
    hrr_pointers_translate(call, change->now, size);
    return true;
}

static bool start_watching(struct hrr_uncertain *uncertain)
{
    pthread_t thread;
    if (!uncertain->watching && pthread_create(&thread, NULL, watch, uncertain) == 0) {
        pthread_detach(thread);
        uncertain->watching = true;
    }
    return uncertain->watching;
}

bool hrr_uncertain_add(struct hrr_replay_call *call, enum hrr_change_kind kind,
                       const struct hrr_live_box *change)
{
    struct hrr_uncertain *uncertain = call->replay->memory->uncertain;
    struct hrr_change kept = {.kind = kind,
                              .index = call->recorded->index,
                              .api = call->function->name,
                              .box = change->box,
                              .was = calloc(2, change->payload->size)};
    kept.allocation = change->allocation ? change->allocation->origin.live : 0;
    kept.box.start = (uintptr_t)change->live;
    if (!kept.was)
        return hrr_replay_fail_memory(call);
    if (!load(call, change, &kept)) {
        free(kept.was);
        return false;
    }
    pthread_mutex_lock(&uncertain->lock);
    kept.patience = patience_for(call, kind, change);
    bool added = start_watching(uncertain) &&
                 HRR_ARRAY_RESERVE(uncertain->changes, uncertain->capacity, uncertain->count + 1);
    if (added)
        uncertain->changes[uncertain->count++] = kept;
    else
        free(kept.was);
    uncertain->activity++;
    pthread_mutex_unlock(&uncertain->lock);
    return added || hrr_replay_fail_memory(call);
}

/* Whether the latest bytes of a run, which the mirror has, are not the live ones. */
static bool lags(const struct hrr_replay_call *call, const struct hrr_run *run)
{
    const struct hrr_allocation *allocation =
        hrr_allocations_find_live(&call->replay->memory->allocations, (uintptr_t)run->live);
    return allocation && allocation->mirror &&
           memcmp(allocation->mirror + ((uintptr_t)run->live - allocation->origin.live), run->live,
                  run->size) != 0;
}

/* The GPU has finished, so a run that it left alone was the CPU's. */
static void infer(struct hrr_replay_call *call, struct hrr_change *change)
{
    struct hrr_uncertain *uncertain = call->replay->memory->uncertain;
    uint64_t made = 0;
    change->done = true;
    for (struct hrr_run run = {0}; !uncertain->strict && hrr_change_next_run(change, &run);) {
        /* If the bytes came back to what they were, the recording saw the GPU half way. */
        if (hrr_change_is_untouched(change, &run) && lags(call, &run)) {
            memcpy(run.live, change->now + run.offset, run.size);
            made += run.size;
        }
    }
    if (made)
        report(uncertain, change, made,
               "an uncertain write: host memory changed while the GPU was using it, and this run's "
               "GPU left those bytes alone, so they were taken for the CPU's and not checked");
}

void hrr_uncertain_settle(struct hrr_replay_call *call, enum hrr_change_kind kind,
                          bool (*is_idle)(const struct hrr_replay_call *call))
{
    struct hrr_uncertain *uncertain = call->replay->memory->uncertain;
    if (uncertain->count == 0)
        return;
    pthread_mutex_lock(&uncertain->lock);
    /* This ends, since the watcher takes the changes away once the replay has stalled. */
    while (total_outstanding(uncertain, 1U << kind) && !is_idle(call)) {
        pthread_mutex_unlock(&uncertain->lock);
        usleep(SETTLE_PAUSE_US);
        pthread_mutex_lock(&uncertain->lock);
    }
    for (size_t i = 0; i < uncertain->count; i++) {
        struct hrr_change *change = &uncertain->changes[i];
        if (change->kind == kind && kind == HRR_CHANGE_SHARED)
            infer(call, change);
        /* The copy is over, and a later one from there will bring its own bytes. */
        change->done = change->kind == kind;
    }
    sweep(uncertain);
    pthread_mutex_unlock(&uncertain->lock);
}

uint64_t hrr_uncertain_conclude(struct hrr_replay_call *call,
                                const struct hrr_allocation *allocation)
{
    struct hrr_uncertain *uncertain = call->replay->memory->uncertain;
    pthread_mutex_lock(&uncertain->lock);
    for (size_t i = 0; i < uncertain->count; i++) {
        struct hrr_change *change = &uncertain->changes[i];
        if (change->kind == HRR_CHANGE_SHARED && change->allocation == allocation->origin.live)
            infer(call, change);
    }
    const struct hrr_map_entry *total = hrr_map_find(&uncertain->made, allocation->origin.live);
    uint64_t made = total ? total->number : 0;
    hrr_map_remove(&uncertain->made, allocation->origin.live);
    sweep(uncertain);
    pthread_mutex_unlock(&uncertain->lock);
    return made;
}

void hrr_uncertain_forget(struct hrr_uncertain *uncertain, uint64_t live, uint64_t size)
{
    if (uncertain->count == 0)
        return;
    pthread_mutex_lock(&uncertain->lock);
    for (size_t i = 0; i < uncertain->count; i++) {
        const struct hrr_box *box = &uncertain->changes[i].box;
        uncertain->changes[i].done =
            box->start < live + size && live < box->start + hrr_box_extent(box);
    }
    sweep(uncertain);
    pthread_mutex_unlock(&uncertain->lock);
}

void hrr_uncertain_return(struct hrr_replay_call *call)
{
    struct hrr_uncertain *uncertain = call->replay->memory->uncertain;
    if (uncertain->count == 0)
        return;
    pthread_mutex_lock(&uncertain->lock);
    for (size_t i = 0; i < uncertain->count; i++) {
        struct hrr_change *change = &uncertain->changes[i];
        change->done = change->kind == HRR_CHANGE_RESULT && change->index == call->recorded->index;
    }
    uncertain->activity++;
    sweep(uncertain);
    pthread_mutex_unlock(&uncertain->lock);
}
