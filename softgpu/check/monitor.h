/* Runs a program's kernels under the checks that replay's observer asks for. */
#pragma once

#include "common/gpu_observer.h"
#include "softgpu/isa/isa.h"

struct hrr_checked_group;

/* For the bridge. Replay calls it once, before the first launch. */
void hrr_monitor_observe(const struct hrr_gpu_observer *given);

/* A program's kernel starts. Returns what stands for its dispatch, or NULL if it goes unchecked. */
void *hrr_monitor_begin(const char *kernel);

/* Checks a workgroup that has just been started. `*reused` is NULL at first. */
void hrr_monitor_attach(struct hrr_checked_group **reused, struct hrr_isa_workgroup *workgroup,
                        void *dispatch, const uint32_t id[3]);

void hrr_monitor_free(struct hrr_checked_group *group);
