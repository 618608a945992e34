/*
 * Runs a launch's workgroups on all cores, with the result that one thread would give.
 *
 * It goes in rounds of two halves. First workgroups run apart, side by side, each until it ends,
 * comes to a contact (see isa/isa.h) or has had its share. New ones start while there is room.
 * Then those in contact get a slice each, one after another, in the order in which they started.
 * Only counts of instructions end a share or a slice, so time and load decide nothing but speed.
 */
#pragma once

#include "softgpu/engine/site.h"
#include "softgpu/engine/tally.h"
#include "softgpu/memory/view.h"

struct hrr_grid {
    struct hrr_launch_site *site;
    enum hrr_viewer viewer;
    const char *kernel;
    void *checked_as; /* from hrr_monitor_begin(), or NULL */
    struct hrr_isa_dispatch dispatch;
    uint32_t groups[3];
    uint64_t group_count;
    uint64_t most_resident;         /* workgroups that are unfinished at once */
    uint32_t shuffle;               /* 0, or which other order they run in */
    struct hrr_launch_tally *tally; /* NULL for the runtime's own kernels */
};

/* What stopped a launch. If several workgroups fail in a round, it is the first of them. */
struct hrr_grid_failure {
    uint32_t workgroup[3];
    bool has_started;
    struct hrr_error error; /* why it could not start */
    struct hrr_isa_fault fault;
    struct hrr_refusal refusal;
};

bool hrr_rounds_run(const struct hrr_grid *launch, struct hrr_grid_failure *failure);
