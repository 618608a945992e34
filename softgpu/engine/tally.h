/* Counts what the program's kernels do that a replayer asks about. */
#pragma once

#include "common/memory_check.h"
#include "softgpu/isa/isa.h"

#include <stdatomic.h>

/* What has been counted of one launch. */
struct hrr_launch_tally {
    const char *kernel;
    atomic_bool has_atomics;
    atomic_bool has_read_clock;
};

void hrr_tally_dispatch(const struct hrr_isa_dispatch *dispatch);
void hrr_tally_contacts(struct hrr_launch_tally *tally, const struct hrr_isa_contacts *contacts);

/* As in the bridge. */
struct hrr_gpu_counts hrr_tally_counts(void);
void hrr_tally_list_unsteady(void (*visit)(const struct hrr_gpu_kernel *kernel, void *context),
                             void *context);
