/*
 * The runtime fills and copies device memory with kernels of its own. Those that we know, by name
 * and by the sizes of their arguments, run as native code, which is many times faster.
 */
#pragma once

#include "common/code_object/metadata.h"
#include "softgpu/gpu.h"

#include <hsa/hsa.h>

struct hrr_shortcut;

/* NULL for a kernel that must be interpreted. */
const struct hrr_shortcut *hrr_shortcut_find(const struct hrr_kernel_metadata *kernel);

/*
 * Returns false if the launch must be interpreted after all: it is small, it is not what we
 * expect, or it faults, which the interpreter will report in full.
 */
bool hrr_shortcut_run(const struct hrr_shortcut *shortcut, const struct hrr_gpu *gpu,
                      const hsa_kernel_dispatch_packet_t *packet);
