/* Queues. Each has a thread, which finishes one packet before it starts the next. */
#include "common/log.h"
#include "softgpu/config.h"
#include "softgpu/engine/fault.h"
#include "softgpu/engine/launch.h"
#include "softgpu/engine/signal.h"
#include "softgpu/memory/allocation.h"

#include <unistd.h>

struct queue {
    struct hsa_queue shared;
    struct hrr_launch_site site;
    pid_t process;
    pthread_t thread;
    struct hrr_bell bell;
    pthread_mutex_t working; /* held by the thread that takes packets */
};

static struct hsa_packet *head_packet(const struct queue *queue)
{
    return &queue->shared.ring[queue->shared.read_index & (queue->shared.capacity - 1)];
}

static enum hsa_packet_type type_of(struct hsa_packet *packet)
{
    return packet->header & UINT8_MAX;
}

/* Returns false if the condition does not hold, and never will or may not be waited for. */
static bool await(struct queue *queue, struct hrr_condition condition, bool may_wait)
{
    int64_t value;

    while (!hrr_condition_holds(&condition)) {
        if (!may_wait || queue->site.is_closing)
            return false;
        if (hrr_condition_wait(&condition, &queue->bell, HRR_NEVER, &value))
            break;
    }
    return true;
}

static bool pass_barrier(struct queue *queue, const struct hsa_barrier *barrier, bool may_wait)
{
    for (size_t i = 0; i < HSA_BARRIER_SIGNALS; i++) {
        if (!await(queue, hrr_condition_done(barrier->signals[i]), may_wait))
            return false;
    }
    return true;
}

static bool pass_value_barrier(struct queue *queue, const struct hsa_value_barrier *barrier,
                               bool may_wait)
{
    if (barrier->format != HSA_VENDOR_FORMAT_VALUE_BARRIER)
        hrr_fault_in_packet(NULL, "the software GPU lacks vendor packets of format %u",
                            barrier->format);
    return await(queue,
                 (struct hrr_condition){barrier->signal, barrier->comparison, barrier->operand,
                                        ~barrier->mask},
                 may_wait);
}

static bool execute(struct queue *queue, struct hsa_packet *packet, bool may_wait)
{
    switch (type_of(packet)) {
    case HSA_PACKET_EMPTY:
        return false;
    case HSA_PACKET_DISPATCH:
        hrr_sleep_us(hrr_softgpu.delay_us);
        hrr_launch_run(&queue->site, &packet->dispatch);
        return !queue->site.is_closing;
    case HSA_PACKET_BARRIER:
        return pass_barrier(queue, &packet->barrier, may_wait);
    case HSA_PACKET_VENDOR:
        return pass_value_barrier(queue, &packet->value_barrier, may_wait);
    }
    hrr_fault_in_packet(NULL, "the software GPU lacks packets of type %u", type_of(packet));
}

/* Goes by the headers, since writers may ring the doorbell in any order. */
static void take_packets(struct queue *queue, bool may_wait)
{
    for (;;) {
        struct hsa_packet *packet = head_packet(queue);
        uint64_t start_time = hrr_now();

        if (!execute(queue, packet, may_wait))
            return;
        /* Kernels read their packet, so its slot is given back only now. */
        struct hrr_signal *completion = packet->completion;
        bool is_barrier = type_of(packet) != HSA_PACKET_DISPATCH;
        packet->header = HSA_PACKET_EMPTY;
        queue->shared.read_index++;
        hrr_signal_complete(completion, is_barrier ? hrr_now() : start_time);
    }
}

static void *serve(void *context)
{
    struct queue *queue = context;

    for (;;) {
        pthread_mutex_lock(&queue->working);
        take_packets(queue, true);
        pthread_mutex_unlock(&queue->working);
        if (queue->site.is_closing)
            return NULL;
        hrr_bell_wait(&queue->bell, HRR_NEVER);
    }
}

static void ring_doorbell(void *context)
{
    struct queue *queue = context;

    if (hrr_softgpu.inline_packets && pthread_mutex_trylock(&queue->working) == 0) {
        take_packets(queue, false);
        pthread_mutex_unlock(&queue->working);
        if (type_of(head_packet(queue)) == HSA_PACKET_EMPTY)
            return;
    }
    hrr_bell_ring(&queue->bell);
}

static void free_queue(struct queue *queue)
{
    hsa_signal_destroy(queue->shared.doorbell);
    hrr_shared_free(queue->shared.ring);
    hrr_shared_free(queue);
}

static bool start(struct queue *queue, struct hrr_error *error)
{
    struct hsa_queue *shared = &queue->shared;

    shared->ring = hrr_shared_allocate(shared->capacity * sizeof(*shared->ring));
    if (!shared->ring || hsa_signal_create(0, 0, NULL, &shared->doorbell) != HSA_OK)
        return hrr_fail_memory(error);
    for (uint32_t i = 0; i < shared->capacity; i++)
        atomic_init(&shared->ring[i].header, HSA_PACKET_EMPTY);
    shared->doorbell->on_store = ring_doorbell;
    shared->doorbell->context = queue;
    return hrr_thread_start(&queue->thread, "hrr-queue", serve, queue, error);
}

enum hsa_status hsa_queue_create(struct hrr_agent *agent, uint32_t capacity, uint32_t type,
                                 void (*on_error)(enum hsa_status status, struct hsa_queue *queue,
                                                  void *context) HSA_UNUSED,
                                 void *context HSA_UNUSED, uint32_t private_size_hint HSA_UNUSED,
                                 uint32_t group_size_hint HSA_UNUSED, struct hsa_queue **created)
{
    static _Atomic uint64_t next_id;
    struct hrr_error error;

    if (!agent || !hrr_agent_is_gpu(agent))
        return HSA_BAD_AGENT;
    if (capacity == 0 || capacity > HRR_QUEUE_MAX_CAPACITY || (capacity & (capacity - 1)) != 0)
        return HSA_BAD_ARGUMENT;
    struct queue *queue = hrr_shared_allocate(sizeof(*queue));
    if (!queue)
        return HSA_OUT_OF_RESOURCES;
    *queue = (struct queue){
        .shared =
            {
                .type = type,
                .features = HSA_QUEUE_RUNS_KERNELS,
                .capacity = capacity,
                .id = next_id++,
                .shared_aperture_high = HRR_ISA_SHARED_APERTURE >> 32,
                .private_aperture_high = HRR_ISA_PRIVATE_APERTURE >> 32,
            },
        .site = {.gpu = agent, .queue = &queue->shared},
        .process = getpid(),
        .working = PTHREAD_MUTEX_INITIALIZER,
    };
    if (!start(queue, &error)) {
        hrr_log_error("cannot create a queue: %s", error.message);
        free_queue(queue);
        return HSA_OUT_OF_RESOURCES;
    }
    *created = &queue->shared;
    return HSA_OK;
}

enum hsa_status hsa_queue_destroy(struct hsa_queue *shared)
{
    struct queue *queue = (struct queue *)shared;

    if (!queue)
        return HSA_BAD_ARGUMENT;
    queue->site.is_closing = true;
    hrr_bell_ring(&queue->bell);
    /* A forked child has none of its parent's threads. */
    if (queue->process == getpid())
        pthread_join(queue->thread, NULL);
    free_queue(queue);
    return HSA_OK;
}

uint64_t hsa_queue_add_write_index_screlease(struct hsa_queue *queue, uint64_t count)
{
    return atomic_fetch_add(&queue->write_index, count);
}

uint64_t hsa_queue_load_write_index_relaxed(struct hsa_queue *queue)
{
    return queue->write_index;
}

uint64_t hsa_queue_load_read_index_relaxed(struct hsa_queue *queue)
{
    return queue->read_index;
}

uint64_t hsa_queue_load_read_index_scacquire(struct hsa_queue *queue)
{
    return queue->read_index;
}
