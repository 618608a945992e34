/*
 * Queues: rings of packets that the host writes. Each has a thread, which finishes one packet
 * before it starts the next.
 *
 * A doorbell is a plain store, which we cannot see. So one thread polls the rings, and whoever
 * knows that there may be work tells us sooner.
 */
#pragma once

#include "softgpu/engine/launch.h"
#include "softgpu/engine/thread.h"

#include <sys/queue.h>

struct hrr_queue;

struct hrr_packet_format {
    bool (*has_packet)(const struct hrr_queue *queue);
    /* Runs the first packet, and takes it off the ring. False if it was left there. */
    bool (*run_packet)(struct hrr_queue *queue);
};

/* AQL, for launches and barriers, and SDMA, for the copy engines. */
extern const struct hrr_packet_format hrr_aql_format;
extern const struct hrr_packet_format hrr_sdma_format;

struct hrr_ring {
    const struct hrr_packet_format *format;
    uint8_t *bytes;
    uint32_t size; /* a power of two */
    _Atomic uint64_t *read_index;
    _Atomic uint64_t *write_index;
};

struct hrr_queue {
    struct hrr_ring ring;
    struct hrr_launch_site site;
    uint32_t id;
    bool may_wait;       /* not while it runs on the program's thread */
    bool awaits_value;   /* for the program, and not for a signal of the runtime's */
    bool was_copying;    /* in its last packet. A long copy takes several */
    atomic_bool is_busy; /* with a packet, which leaves the ring before its signal is set */
    pthread_t thread;
    struct hrr_bell bell;
    pthread_mutex_t working; /* held by the thread that takes packets */
    LIST_ENTRY(hrr_queue) link;
};

bool hrr_queue_create(const struct hrr_gpu *gpu, const struct hrr_ring *ring, uint32_t *id,
                      struct hrr_error *error);

/* Drops its unfinished work. Returns false if there is no such queue. */
bool hrr_queue_destroy(uint32_t id);

/* For the program's threads: starts the queues that have packets. Under --inline it runs them. */
void hrr_queues_notice_work(void);

/* For a packet that must wait. Returns false if it may not, or if the queue is closing. */
bool hrr_queue_await(struct hrr_queue *queue, bool (*is_over)(void *context), void *context);

/* The clock that stamps packets. */
static inline uint64_t hrr_gpu_ticks(void)
{
    return hrr_now() / (1000 / HRR_ISA_WALL_CLOCK_MHZ);
}
