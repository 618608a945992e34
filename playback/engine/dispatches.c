#include "playback/engine/dispatches.h"

#include "common/memory_check.h"
#include "playback/engine/hip.h"
#include "playback/engine/operations.h"
#include "playback/report_store.h"

#include <inttypes.h>

static bool has_queued(const struct hrr_replay_call *call, unsigned effect)
{
    return call->function->effect == effect && call->replay->softgpu &&
           call->result.status == HRR_HIP_SUCCESS && !call->operation->order.captured;
}

void hrr_dispatches_count_launch(const struct hrr_replay_call *call)
{
    if (!has_queued(call, HRR_EFFECT_LAUNCH))
        return;

    const uint64_t *sides = call->operation->geometry.work_items;
    uint64_t work_items = sides[0] * sides[1] * sides[2];
    call->replay->operations->least_dispatches += work_items > 0;
    call->replay->operations->least_work_items += work_items;
}

void hrr_dispatches_count_graph(struct hrr_replay_call *call)
{
    struct hrr_operations *operations = call->replay->operations;
    struct hrr_graph_listing listing;
    struct hrr_error error;

    /* Tools launch the nodes one by one. */
    if (!has_queued(call, HRR_EFFECT_LAUNCH_GRAPH) || call->replay->tools)
        return;
    if (!hrr_graphs_list(&operations->model.graphs, call->operation->exec, &listing, &error)) {
        hrr_replay_fail(call, &error);
        return;
    }
    for (size_t i = 0; !listing.doubt && i < listing.count; i++) {
        if (listing.nodes[i].kind == HRR_WORK_KERNEL && listing.nodes[i].enabled)
            operations->least_dispatches++;
    }
}

static bool has_started_all(const struct hrr_replay *replay)
{
    struct hrr_gpu_counts counts = replay->softgpu->counts();

    return counts.dispatches >= replay->operations->least_dispatches &&
           counts.work_items >= replay->operations->least_work_items;
}

void hrr_dispatches_check(struct hrr_replay *replay)
{
    /* A stream that the program has destroyed may still be at work. */
    if (!replay->softgpu || has_started_all(replay) || replay->softgpu->settle() != HRR_GPU_IDLE ||
        has_started_all(replay))
        return;

    uint64_t started = replay->softgpu->counts().dispatches;
    uint64_t launched = replay->operations->least_dispatches;
    /* What a grid that was cut short leaves unwritten shows as a mismatch. */
    replay->report->store->testimony.lost_launches = true;
    if (started < launched)
        hrr_report_note(replay->report, HRR_SECTION_DOUBT,
                        "the runtime started only %" PRIu64 " of the %" PRIu64
                        " kernels that it accepted: replay with another --runtime to compare",
                        started, launched);
}
