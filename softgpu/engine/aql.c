/* The packets of a compute queue. */
#include "common/array.h"
#include "softgpu/engine/fault.h"
#include "softgpu/engine/queue.h"
#include "softgpu/engine/signal.h"

#include <hsa/hsa_ext_amd.h>
#include <stddef.h>

/* A vendor's packet that points to commands. ROCr sends one to flush caches after loading code. */
#define FORMAT_COMMANDS 1

union packet {
    _Atomic uint16_t header; /* written last, to hand the packet over */
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
    hsa_amd_barrier_value_packet_t vendor;
};

static union packet *first_packet(const struct hrr_ring *ring)
{
    return (void *)(ring->bytes + (*ring->read_index * sizeof(union packet) & (ring->size - 1)));
}

static hsa_packet_type_t type_of(const union packet *packet)
{
    return packet->header & UINT8_MAX;
}

/* Goes by the header, since writers may finish their packets in any order. */
static bool has_packet(const struct hrr_queue *queue)
{
    const struct hrr_ring *ring = &queue->ring;

    return *ring->read_index < *ring->write_index &&
           type_of(first_packet(ring)) != HSA_PACKET_TYPE_INVALID;
}

static bool is_done(hsa_signal_t signal)
{
    return hrr_condition_holds(
        &(struct hrr_condition){.signal = signal, .comparison = HSA_SIGNAL_CONDITION_EQ});
}

static bool is_any_done(void *context)
{
    const hsa_barrier_and_packet_t *barrier = context;

    for (size_t i = 0; i < HRR_COUNT(barrier->dep_signal); i++) {
        if (barrier->dep_signal[i].handle && is_done(barrier->dep_signal[i]))
            return true;
    }
    return false;
}

static bool await_all(struct hrr_queue *queue, const hsa_barrier_and_packet_t *barrier)
{
    for (size_t i = 0; i < HRR_COUNT(barrier->dep_signal); i++) {
        struct hrr_condition done = {barrier->dep_signal[i], HSA_SIGNAL_CONDITION_EQ, 0, 0};

        if (!hrr_queue_await(queue, hrr_condition_holds, &done))
            return false;
    }
    return true;
}

static bool run_vendor_packet(struct hrr_queue *queue, const hsa_amd_barrier_value_packet_t *packet)
{
    struct hrr_condition condition = {packet->signal, packet->cond, packet->value, ~packet->mask};

    switch (packet->header.AmdFormat) {
    case FORMAT_COMMANDS:
        hrr_code_forget_all();
        return true;
    case HSA_AMD_PACKET_TYPE_BARRIER_VALUE:
        /* HIP uses these for its own signals too, and only there does it ask for "less". */
        queue->awaits_value = packet->cond != HSA_SIGNAL_CONDITION_LT;
        return hrr_queue_await(queue, hrr_condition_holds, &condition);
    default:
        hrr_fault_in_packet(NULL, "the software GPU lacks vendor packets of format %u",
                            packet->header.AmdFormat);
    }
}

static bool execute(struct hrr_queue *queue, union packet *packet)
{
    switch (type_of(packet)) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
        queue->site.queue =
            (void *)((char *)queue->ring.read_index - offsetof(amd_queue_t, read_dispatch_id));
        hrr_sleep_us(hrr_softgpu.delay_us);
        hrr_launch_execute(&queue->site, &packet->dispatch);
        return !queue->site.is_closing;
    case HSA_PACKET_TYPE_BARRIER_AND:
        return await_all(queue, &packet->barrier);
    case HSA_PACKET_TYPE_BARRIER_OR:
        return hrr_queue_await(queue, is_any_done, &packet->barrier);
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
        return run_vendor_packet(queue, &packet->vendor);
    default:
        hrr_fault_in_packet(NULL, "the software GPU lacks packets of type %u", type_of(packet));
    }
}

static bool run_packet(struct hrr_queue *queue)
{
    union packet *packet = first_packet(&queue->ring);
    bool is_barrier = type_of(packet) != HSA_PACKET_TYPE_KERNEL_DISPATCH;
    uint64_t start_time = hrr_gpu_ticks();

    if (!execute(queue, packet))
        return false;

    /* Kernels read their packet, so its slot is given back only now. */
    hsa_signal_t completion = packet->barrier.completion_signal;
    uint64_t end_time = hrr_gpu_ticks();
    packet->header = HSA_PACKET_TYPE_INVALID;
    ++*queue->ring.read_index;
    hrr_signal_complete(completion, is_barrier ? end_time : start_time, end_time);
    return true;
}

const struct hrr_packet_format hrr_aql_format = {has_packet, run_packet};
