/* Runs the workgroups of one dispatch packet. */
#pragma once

#include "softgpu/engine/site.h"

/* Returns when it has finished. A fault does not return. */
void hrr_launch_execute(struct hrr_launch_site *site, const hsa_kernel_dispatch_packet_t *packet);
