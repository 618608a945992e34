/* Counts what the program's kernels do that a replayer asks about. */
#pragma once

#include "common/memory_check.h"
#include "softgpu/isa/isa.h"

void hrr_tally_dispatch(void);
void hrr_tally_contacts(const struct hrr_isa_contacts *contacts);

/* As in the bridge. */
struct hrr_gpu_counts hrr_tally_counts(void);
