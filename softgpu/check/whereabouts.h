/* Tells replay where a launch's waves are, when it is about to give up on them. */
#pragma once

#include "common/memory_check.h"
#include "softgpu/isa/isa.h"

/* For the bridge. */
void hrr_whereabouts_on_request(const _Atomic bool *is_asked,
                                void (*report)(const struct hrr_gpu_whereabouts *found,
                                               void *context),
                                void *context);

/* Runs a slice of a kernel. Once replay has asked, it also notes what the slice runs. */
enum hrr_isa_status hrr_whereabouts_run(struct hrr_isa_workgroup *workgroup, uint32_t slice,
                                        struct hrr_isa_fault *fault, const char *kernel,
                                        const uint32_t id[3]);
