/* Runs the workgroups of one dispatch packet. */
#pragma once

#include "softgpu/gpu.h"

#include <hsa/amd_hsa_queue.h>

/* What a launch needs from its queue. */
struct hrr_launch_site {
    const struct hrr_gpu *gpu;
    amd_queue_t *queue;
    struct hrr_isa_global_barrier global_barrier;
    atomic_bool is_closing; /* the queue is being destroyed, so unfinished work is dropped */
};

/* Returns when it has finished. A fault does not return. */
void hrr_launch_execute(struct hrr_launch_site *site, const hsa_kernel_dispatch_packet_t *packet);
