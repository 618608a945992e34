/*
 * Finds the instruction that made a NaN. Right code makes many that it then discards, as a division
 * does, so a NaN is followed through the registers and reported only once it is stored to memory.
 */
#pragma once

#include "softgpu/check/group.h"

/* False without memory. */
bool hrr_nans_start(struct hrr_checked_group *group);
void hrr_nans_free(struct hrr_nans *nans);

/* Around each instruction, and after each access. */
void hrr_nans_before(struct hrr_checked_group *group, const struct hrr_isa_wave *wave);
void hrr_nans_after(struct hrr_checked_group *group, const struct hrr_isa_wave *wave);
void hrr_nans_transfer(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                       const struct hrr_gpu_transfer *transfer);
