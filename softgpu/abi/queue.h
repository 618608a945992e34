/* HSA's queues: rings of 64-byte packets that the host writes and a GPU works through. */
#pragma once

#include "softgpu/abi/signal.h"

/* The low byte of a packet's header. */
enum hsa_packet_type {
    HSA_PACKET_VENDOR = 0,
    HSA_PACKET_EMPTY = 1,
    HSA_PACKET_DISPATCH = 2,
    HSA_PACKET_BARRIER = 3,
};

#define HSA_VENDOR_FORMAT_VALUE_BARRIER 2
#define HSA_BARRIER_SIGNALS 5

struct hsa_dispatch {
    uint16_t header;
    uint16_t dimensions;
    uint16_t workgroup_size[3];
    uint16_t reserved;
    uint32_t grid_size[3];
    uint32_t private_segment_size;
    uint32_t group_segment_size;
    uint64_t kernel_object;
    uint64_t kernarg_address;
};

/* Holds the queue until each signal that is not NULL has been 0. */
struct hsa_barrier {
    uint16_t header;
    struct hrr_signal *signals[HSA_BARRIER_SIGNALS];
};

/* Holds the queue until the masked value of a signal meets a comparison. */
struct hsa_value_barrier {
    uint16_t header;
    uint8_t format;
    struct hrr_signal *signal;
    int64_t operand;
    int64_t mask;
    enum hsa_comparison comparison;
};

struct hsa_packet {
    union {
        _Atomic uint16_t header; /* written last, to hand the packet over */
        struct hsa_dispatch dispatch;
        struct hsa_barrier barrier;
        struct hsa_value_barrier value_barrier;
    };
    uint64_t reserved;
    struct hrr_signal *completion;
};

#define HSA_QUEUE_RUNS_KERNELS 1

/* What the runtime and kernels see of a queue. */
struct hsa_queue {
    uint32_t type;
    uint32_t features;
    struct hsa_packet *ring;
    struct hrr_signal *doorbell;
    uint32_t capacity;
    uint64_t id;
    uint32_t reserved_head[4];
    _Atomic uint64_t write_index;
    uint32_t shared_aperture_high;
    uint32_t private_aperture_high;
    uint32_t reserved_middle[14];
    _Atomic uint64_t read_index;
    uint32_t reserved_tail[30];
};

_Static_assert(sizeof(struct hsa_packet) == 64, "the size of a packet");
_Static_assert(offsetof(struct hsa_queue, shared_aperture_high) == 64, "kernels read it there");
_Static_assert(offsetof(struct hsa_queue, read_index) == 128, "kernels read it there");

HSA_EXPORT enum hsa_status
hsa_queue_create(struct hrr_agent *agent, uint32_t capacity, uint32_t type,
                 void (*on_error)(enum hsa_status status, struct hsa_queue *queue, void *context),
                 void *context, uint32_t private_size_hint, uint32_t group_size_hint,
                 struct hsa_queue **created);
HSA_EXPORT enum hsa_status hsa_queue_destroy(struct hsa_queue *shared);
HSA_EXPORT uint64_t hsa_queue_add_write_index_screlease(struct hsa_queue *queue, uint64_t count);
HSA_EXPORT uint64_t hsa_queue_load_write_index_relaxed(struct hsa_queue *queue);
HSA_EXPORT uint64_t hsa_queue_load_read_index_relaxed(struct hsa_queue *queue);
HSA_EXPORT uint64_t hsa_queue_load_read_index_scacquire(struct hsa_queue *queue);
