/*
 * Finds accesses to LDS by two waves with no barrier between them. It goes by the barriers alone,
 * so the order in which the waves happened to run does not matter.
 */
#pragma once

#include "softgpu/check/group.h"

/* False without memory. */
bool hrr_lds_races_start(struct hrr_checked_group *group);
void hrr_lds_races_free(struct hrr_lds_races *races);

/* Around each instruction, and before each access. */
void hrr_lds_races_before(struct hrr_checked_group *group, const struct hrr_isa_wave *wave);
void hrr_lds_races_after(struct hrr_checked_group *group, const struct hrr_isa_wave *wave);
void hrr_lds_races_transfer(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                            const struct hrr_gpu_transfer *transfer);
