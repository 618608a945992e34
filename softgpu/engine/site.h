/* What a launch needs from its queue. */
#pragma once

#include "softgpu/engine/settle.h"
#include "softgpu/gpu.h"

#include <hsa/amd_hsa_queue.h>

struct hrr_launch_site {
    const struct hrr_gpu *gpu;
    amd_queue_t *queue;
    struct hrr_isa_global_barrier global_barrier;
    struct hrr_engine engine;
    atomic_bool is_closing; /* the queue is being destroyed, so unfinished work is dropped */
};
