/* Runs the workgroups of one dispatch packet. */
#pragma once

#include "softgpu/abi/queue.h"
#include "softgpu/agent.h"
#include "softgpu/isa/isa.h"

/* What a launch needs from its queue. */
struct hrr_launch_site {
    struct hrr_agent *gpu;
    struct hsa_queue *queue;
    struct hrr_isa_global_barrier global_barrier;
    atomic_bool is_closing; /* the queue is being destroyed, so unfinished work is dropped */
};

/* Returns when it has finished. A fault does not return. */
void hrr_launch_run(struct hrr_launch_site *site, const struct hsa_dispatch *packet);
