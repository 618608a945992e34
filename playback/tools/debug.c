#include "playback/tools/debug.h"

#include "playback/engine/code/code.h"
#include "playback/engine/hip.h"
#include "playback/options.h"
#include "playback/tools/bounds.h"
#include "playback/tools/nodes.h"
#include "playback/tools/regions.h"
#include "playback/tools/running.h"
#include "playback/tools/source_line.h"
#include "playback/tools/strays.h"
#include "playback/tools/study.h"
#include "playback/tools/timing.h"
#include "playback/tools/wait.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A worker replays one process, so the files of this folder keep their own state. */
struct hrr_debug {
    const struct hrr_memory_check *check; /* NULL on hardware */
    const struct hrr_memory_check *watcher;
};

static bool isolates(const struct hrr_replay_options *options)
{
    return options->isolate.index != HRR_NO_CALL;
}

static bool is_wanted(const struct hrr_replay_options *options)
{
    return options->check_memory || options->sync_after_launch || options->sync_after_event ||
           options->hash_launches || options->trace_kernels || options->timing ||
           options->repeat != HRR_OPTION_UNSET || isolates(options);
}

static void on_allocation(const struct hrr_allocation_origin *allocation, bool is_live,
                          void *context)
{
    struct hrr_replay *replay = context;

    if (allocation->size == 0)
        return;
    if (!hrr_regions_change(allocation, is_live) ||
        (replay->options->check_memory &&
         !hrr_bounds_change(replay->debug->check, allocation, is_live)))
        hrr_report_note(replay->report, HRR_SECTION_ERROR, "out of memory");
}

bool hrr_debug_start(struct hrr_replay *replay, struct hrr_error *error)
{
    static struct hrr_debug debug;
    const struct hrr_replay_options *options = replay->options;
    const char *follows_pointers = getenv("HRR_FOLLOW_POINTERS");
    struct stat existing;

    if (!is_wanted(options) && !hrr_strays_are_possible(replay))
        return true;
    debug.check = dlsym(RTLD_DEFAULT, HRR_MEMORY_CHECK_SYMBOL);
    debug.watcher = follows_pointers && strcmp(follows_pointers, "1") == 0 ? NULL : debug.check;
    if (options->check_memory && !debug.check)
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "--check-memory needs the software GPU");
    if (isolates(options) && options->replace_kernel.count > 0)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "--isolate keeps the recorded kernel: use --replace-kernel on the archive "
                        "that it writes");
    if (isolates(options) && lstat(options->output, &existing) == 0)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "%s already exists: remove it, or name another archive", options->output);
    replay->debug = &debug;
    hrr_replay_memory_observe(replay, on_allocation, replay);
    return hrr_nodes_start(replay, error);
}

/* A call that failed in the recording, or that is being captured, runs no kernel. */
static bool runs_kernels(const struct hrr_replay_call *call)
{
    unsigned effect = call->function->effect;

    return (effect == HRR_EFFECT_LAUNCH || effect == HRR_EFFECT_LAUNCH_GRAPH) &&
           call->recorded_status == HRR_HIP_SUCCESS &&
           !hrr_stream_is_capturing(hrr_call_stream(call));
}

static bool perform(struct hrr_replay_call *call)
{
    const struct hrr_debug *debug = call->replay->debug;
    struct hrr_launch launch;

    if (!runs_kernels(call))
        return hrr_replay_perform(call);
    if (call->replay->options->check_memory && !hrr_bounds_settle(debug->check))
        return hrr_replay_fail_memory(call);
    if (call->function->effect == HRR_EFFECT_LAUNCH_GRAPH)
        return hrr_nodes_launch(call);
    return hrr_launch_read(&launch, call) && hrr_study_launch(&launch, debug->watcher);
}

bool hrr_debug_invoke(struct hrr_replay_call *call)
{
    const struct hrr_replay_options *options = call->replay->options;
    unsigned effect = call->function->effect;

    if (effect == HRR_EFFECT_RESET_DEVICE && options->timing) {
        hrr_wait_for_device(call);
        hrr_timing_collect();
    }
    if (!hrr_launch_follow(call) || !perform(call))
        return false;
    hrr_wait_follow(call);
    return !options->sync_after_event || (call->function->traits & HRR_TRAIT_LOCAL) ||
           hrr_wait_for_device(call);
}

void hrr_debug_returned(struct hrr_replay_call *call)
{
    struct hrr_position wanted = call->replay->options->isolate;

    if (call->parent)
        return;
    hrr_nodes_follow(call);
    if (call->recorded->index != wanted.index || hrr_study_has_isolated() ||
        hrr_report_stopped(call->replay->report))
        return;
    if (call->function->effect != HRR_EFFECT_LAUNCH_GRAPH)
        hrr_replay_note(call, HRR_SECTION_ERROR,
                        "--isolate needs a call that runs one kernel%s: --trace-kernels lists them",
                        wanted.node == HRR_NO_NODE ? "" : ", and this is no graph");
    else
        hrr_replay_note(call, HRR_SECTION_ERROR,
                        "--isolate needs INDEX:NODE for one of this graph's kernels: "
                        "--trace-kernels lists them");
}

void hrr_debug_finish(struct hrr_replay *replay)
{
    const struct hrr_replay_options *options = replay->options;
    bool is_whole = !hrr_report_stopped(replay->report);

    if (options->timing)
        hrr_timing_report(replay);
    if (is_whole && options->kernel_filter && !hrr_study_has_matched())
        hrr_report_note(replay->report, HRR_SECTION_NOTE, "no launched kernel has '%s' in its name",
                        options->kernel_filter);
    if (isolates(options) && !hrr_study_has_isolated())
        hrr_report_note(replay->report, is_whole ? HRR_SECTION_ERROR : HRR_SECTION_NOTE,
                        "nothing was isolated: replay ended without running %s",
                        hrr_position_format(options->isolate.index, options->isolate.node).text);
}

static void find_source(struct hrr_replay *replay, const struct hrr_suspect *suspect,
                        const struct hrr_gpu_fault *fault, struct hrr_fault_origin *origin)
{
    struct hrr_kernel_code code;

    if (!fault->instruction[0] ||
        !hrr_code_of_kernel(replay->code, suspect->kernel, suspect->device, &code, NULL))
        return;
    if (code.is_certain)
        hrr_source_line(code.bytes, code.size, fault->code_offset, origin->source,
                        sizeof origin->source);
    free(code.bytes);
}

void hrr_debug_fault(struct hrr_replay *replay, const struct hrr_gpu_fault *fault,
                     struct hrr_fault_origin *origin)
{
    struct hrr_suspect suspect;

    if (fault->allocation_tag)
        hrr_bounds_read_tag(fault->allocation_tag, &origin->allocation_index,
                            &origin->allocation_api);
    if (!hrr_running_find(fault->kernel, &suspect))
        return;
    origin->index = suspect.position.index;
    origin->node = suspect.position.node;
    find_source(replay, &suspect, fault, origin);
    hrr_study_fault(fault);
}
