#include "softgpu/engine/queue.h"

#include "common/error.h"

#include <stdlib.h>

#define POLL_US 1000

/* Readers go first, so a thread that runs packets inline may take it again. */
static pthread_rwlock_t list_lock = PTHREAD_RWLOCK_INITIALIZER;
static LIST_HEAD(, hrr_queue) queues;
static uint32_t next_id;

static bool has_poller;

static bool has_packet(const struct hrr_queue *queue)
{
    return queue->ring.format->has_packet(queue);
}

static void take_packets(struct hrr_queue *queue, bool may_wait)
{
    queue->may_wait = may_wait;
    for (bool has_run = true; has_run && !queue->site.is_closing && has_packet(queue);) {
        queue->is_busy = true;
        queue->awaits_value = false;
        has_run = queue->ring.format->run_packet(queue);
        queue->is_busy = false;
        hrr_survey_note_progress();
    }
}

static void *serve(void *context)
{
    struct hrr_queue *queue = context;

    while (!queue->site.is_closing) {
        pthread_mutex_lock(&queue->working);
        take_packets(queue, true);
        pthread_mutex_unlock(&queue->working);
        hrr_bell_wait(&queue->bell, HRR_NEVER);
    }
    return NULL;
}

static void start_queues(bool runs_inline)
{
    pthread_rwlock_rdlock(&list_lock);
    for (struct hrr_queue *queue = LIST_FIRST(&queues); queue; queue = LIST_NEXT(queue, link)) {
        if (runs_inline && has_packet(queue) && pthread_mutex_trylock(&queue->working) == 0) {
            take_packets(queue, false);
            pthread_mutex_unlock(&queue->working);
        }
        if (has_packet(queue))
            hrr_bell_ring(&queue->bell);
    }
    pthread_rwlock_unlock(&list_lock);
}

void hrr_queues_notice_work(void)
{
    start_queues(hrr_softgpu.inline_packets);
}

static void *poll_rings(void *unused)
{
    for (;;) {
        start_queues(false);
        hrr_sleep_us(POLL_US);
    }
    return unused;
}

struct wait {
    struct hrr_queue *queue;
    bool (*is_over)(void *context);
    void *context;
};

static bool is_over_or_closing(void *context)
{
    const struct wait *wait = context;
    uint64_t survey = hrr_survey_number();

    if (wait->queue->site.is_closing || wait->is_over(wait->context))
        return true;
    hrr_survey_answer(&wait->queue->site.engine, survey,
                      wait->queue->awaits_value ? HRR_GPU_STALLED : HRR_GPU_IDLE);
    return false;
}

bool hrr_queue_await(struct hrr_queue *queue, bool (*is_over)(void *context), void *context)
{
    if (is_over(context))
        return true;
    if (!queue->may_wait)
        return false;
    /* What it waits for may be in a ring that nobody has looked at yet. */
    start_queues(false);
    hrr_wait_until(is_over_or_closing, &(struct wait){queue, is_over, context}, HRR_NEVER);
    return !queue->site.is_closing;
}

static bool prod(void *context)
{
    struct hrr_queue *queue = context;

    if (!has_packet(queue) && !queue->is_busy)
        return false;
    hrr_bell_ring(&queue->bell);
    hrr_announce_change();
    return true;
}

static bool start_threads(struct hrr_queue *queue, struct hrr_error *error)
{
    pthread_t poller;

    if (!has_poller)
        has_poller = hrr_thread_start(&poller, "hrr-poller", poll_rings, NULL, error);
    return has_poller && hrr_thread_start(&queue->thread, "hrr-queue", serve, queue, error);
}

bool hrr_queue_create(const struct hrr_gpu *gpu, const struct hrr_ring *ring, uint32_t *id,
                      struct hrr_error *error)
{
    struct hrr_queue *queue = malloc(sizeof(*queue));

    if (!queue)
        return hrr_fail_memory(error);
    *queue =
        (struct hrr_queue){.ring = *ring, .site.gpu = gpu, .working = PTHREAD_MUTEX_INITIALIZER};
    pthread_rwlock_wrlock(&list_lock);
    bool is_started = start_threads(queue, error);
    if (is_started) {
        *id = queue->id = next_id++;
        LIST_INSERT_HEAD(&queues, queue, link);
        hrr_engine_add(&queue->site.engine, prod, queue);
    }
    pthread_rwlock_unlock(&list_lock);
    if (!is_started)
        free(queue);
    return is_started;
}

bool hrr_queue_destroy(uint32_t id)
{
    pthread_rwlock_wrlock(&list_lock);
    struct hrr_queue *queue = LIST_FIRST(&queues);
    while (queue && queue->id != id)
        queue = LIST_NEXT(queue, link);
    if (queue)
        LIST_REMOVE(queue, link);
    pthread_rwlock_unlock(&list_lock);
    if (!queue)
        return false;
    hrr_engine_remove(&queue->site.engine);
    queue->site.is_closing = true;
    hrr_bell_ring(&queue->bell);
    hrr_announce_change();
    pthread_join(queue->thread, NULL);
    free(queue);
    return true;
}
