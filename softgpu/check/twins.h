/*
 * Finds uses of unwritten memory. When a wave first loads such bytes it gets a twin: a copy that
 * loads HRR_POISON in their place, and then runs the same instructions beside it. Whatever differs
 * between the two depends on unwritten bytes, and whatever is masked, shifted or selected away does
 * not. So no instruction needs a rule of its own, and a wave that loads none costs little.
 */
#pragma once

#include "softgpu/check/group.h"

/* False without memory. */
bool hrr_twins_start(struct hrr_checked_group *group);
void hrr_twins_free(struct hrr_wave_twins *twins);

/* Around each instruction of a real wave, and around each of its accesses. */
void hrr_twins_before(struct hrr_checked_group *group, const struct hrr_isa_wave *wave);
void hrr_twins_after(struct hrr_checked_group *group, struct hrr_isa_wave *wave);
void hrr_twins_before_transfer(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                               const struct hrr_gpu_transfer *transfer);
void hrr_twins_after_transfer(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                              const struct hrr_gpu_transfer *transfer);

/* Takes the place of an access by a twin, which reaches only the shadow. */
bool hrr_twins_move(struct hrr_checked_group *group, const struct hrr_gpu_transfer *transfer);
