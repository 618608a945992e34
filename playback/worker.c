/*
 * Replays one recorded process for hrr-replay, which starts it as
 *
 *     hrr-replay-worker REPORT-DESCRIPTOR OPTION... ARCHIVE
 *
 * What it sets up is never torn down: the runtime's threads may use it to the very end.
 */
#include "archive/notes.h"
#include "common/cli.h"
#include "common/log.h"
#include "common/number.h"
#include "model/api/lookup.h"
#include "model/api/version.h"
#include "playback/engine/apis.h"
#include "playback/engine/code/code.h"
#include "playback/engine/devices.h"
#include "playback/engine/dispatches.h"
#include "playback/engine/fault.h"
#include "playback/engine/handles.h"
#include "playback/engine/hang.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/host.h"
#include "playback/engine/memory/memory.h"
#include "playback/engine/messages.h"
#include "playback/engine/operations.h"
#include "playback/engine/preflight.h"
#include "playback/engine/probe.h"
#include "playback/engine/schedule.h"
#include "playback/engine/stall.h"
#include "playback/engine/status.h"
#include "playback/ranks.h"
#include "playback/report_store.h"

#include "common/array.h"
#include "playback/engine/launch/inspect.h"
#include "playback/engine/launch/regions.h"
#include "playback/engine/launch/running.h"
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define TOOL(name) extern const struct hrr_tool hrr_##name##_tool;
#include "playback/tools/tools.def"
#undef TOOL

static const struct hrr_tool *const all_tools[] = {
#define TOOL(name) &hrr_##name##_tool,
#include "playback/tools/tools.def"
};

static bool open_recording(struct hrr_replay *replay, struct hrr_error *error)
{
    const struct hrr_assignment *assignment = &replay->report->store->assignment;

    replay->archive = hrr_archive_open(replay->options->archive, 0, error);
    replay->process =
        replay->archive ? hrr_process_open(replay->archive, assignment->process, error) : NULL;
    if (!replay->process)
        return false;
    if (assignment->ranks_descriptor < 0)
        return true;
    replay->ranks = hrr_ranks_join(assignment->ranks_descriptor, assignment->rank, error);
    return replay->ranks != NULL;
}

static bool load_runtime(struct hrr_replay *replay, struct hrr_error *error)
{
    int recorded = (int)hrr_note_number(hrr_note_next(replay->process, "runtime", NULL), "version");
    int loaded;

    replay->recorded_release = hrr_release_for(recorded);
    replay->handles = hrr_handles_new();
    if (!replay->handles)
        return hrr_fail_memory(error);
    hrr_faults_listen(replay);
    hrr_probe_start(replay);
    replay->memory = hrr_replay_memory_new(replay, error);
    if (!replay->memory ||
        !hrr_hip_load(replay->options->runtime, (unsigned)hrr_version_major(recorded), error))
        return false;
    loaded = hrr_hip_version();
    replay->release = hrr_release_for(loaded);
    replay->same_runtime = hrr_version_major(loaded) == hrr_version_major(recorded) &&
                           hrr_version_minor(loaded) == hrr_version_minor(recorded);
    replay->report->store->runtime_version = loaded;
    hrr_messages_start(replay);
    return hrr_devices_find(replay, error);
}

/* A fault may still lie in work that the program never waited for. */
static void drain(struct hrr_replay *replay)
{
    int used = replay->report->store->assignment.devices_used;

    /* Work that hung the program is for the user's own pass to meet. */
    if (hrr_report_pass(replay->report)->is_quiet && !hrr_process_info(replay->process)->complete)
        return;
    replay->progress->stage = HRR_STAGE_DRAINING;
    for (int device = 0; device < used && device < replay->device_count; device++) {
        int32_t status;

        HRR_HIP(hipSetDevice, device);
        status = HRR_HIP(hipDeviceSynchronize, 0);
        if (hrr_status_is_fault(status))
            hrr_report_note(replay->report, HRR_SECTION_FAULT,
                            "the runtime reports a GPU fault after the last call: %s",
                            hrr_hip_status_name(status));
    }
    hrr_messages_compare(replay);
    hrr_dispatches_check(replay);
}

static void make_calls(struct hrr_replay *replay)
{
    bool whole;

    replay->progress->stage = HRR_STAGE_REPLAYING;
    hrr_schedule_run(replay);
    whole = !hrr_report_stopped(replay->report);
    if (replay->ranks && whole)
        hrr_ranks_advance(replay->ranks, HRR_RANKS_NEVER);
    if (whole || replay->drains_after_stop || replay->progress->calls > replay->options->stop_at)
        drain(replay);
    hrr_replay_memory_finish(replay);
    replay->progress->stage = HRR_STAGE_CONCLUDING;
    hrr_tools_notify(HRR_ON_FINISH, (struct hrr_event){.replay = replay});
    /* The others may still use memory that this process exported. */
    if (replay->ranks && whole) {
        hrr_ranks_advance(replay->ranks, HRR_RANKS_END);
        hrr_ranks_await(replay->ranks);
    }
}

static bool replay_process(struct hrr_replay *replay, struct hrr_error *error)
{
    if (!open_recording(replay, error) || !load_runtime(replay, error))
        return false;
    if (!hrr_preflight(replay)) {
        hrr_report_stop(replay->report);
        return true;
    }
    if (!hrr_apis_bind(replay, error) || !hrr_code_new(replay, error))
        return false;
    replay->running = hrr_running_new();
    replay->globals = calloc(1, sizeof *replay->globals);
    if (!replay->running || !replay->globals ||
        !hrr_tools_choose(replay, all_tools, HRR_COUNT(all_tools)) || !hrr_inspect_kernels(replay))
        return hrr_fail_memory(error);
    if (!hrr_host_start(replay))
        return true;
    if (!hrr_operations_start(replay, error) || !hrr_stall_watch(replay, error))
        return false;
    hrr_hang_listen(replay);
    if (hrr_tools_notify(HRR_ON_START, (struct hrr_event){.replay = replay}))
        make_calls(replay);
    return true;
}

int main(int argc, char **argv)
{
    struct hrr_replay_options options;
    struct hrr_replay replay = {.options = &options};
    struct hrr_error error;
    uint64_t descriptor;
    int status;

    if (argc < 2 || !hrr_number_parse(argv[1], 0, INT_MAX, &descriptor, NULL)) {
        hrr_log_error("this worker is for hrr-replay to start: run that instead");
        return HRR_EXIT_USAGE;
    }
    replay.report = hrr_report_open((int)descriptor, &error);
    if (!replay.report) {
        hrr_log_error("%s", error.message);
        return HRR_EXIT_USAGE;
    }
    if (!hrr_replay_options_parse(&options, argc - 1, argv + 1,
                                  hrr_report_pass(replay.report)->is_quiet, &status))
        return status;
    if (replay.report->store->assignment.is_other)
        hrr_replay_options_for_other(&options);
    options.check_races |= hrr_report_pass(replay.report)->variation.seeks_races;
    replay.report->continue_on_error = options.continue_on_error;
    replay.uses_end = replay.report->store->assignment.uses_end;
    replay.progress = &replay.report->store->progress;
    if (!replay_process(&replay, &error))
        hrr_report_note(replay.report, HRR_SECTION_ERROR, "%s", error.message);
    fflush(stdout);
    replay.progress->stage = HRR_STAGE_FINISHED;
    /* The runtime's destructors would wait for work that a stopped replay will never finish. */
    quick_exit(EXIT_SUCCESS);
}
