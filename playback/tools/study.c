#include "playback/tools/study.h"

#include "archive/notes.h"
#include "playback/engine/hip.h"
#include "playback/engine/lane.h"
#include "playback/kernel_name.h"
#include "playback/options.h"
#include "playback/tools/isolate.h"
#include "playback/tools/running.h"
#include "playback/tools/strays.h"
#include "playback/tools/timing.h"
#include "playback/tools/trace.h"
#include "playback/tools/wait.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

struct study {
    const struct hrr_launch *launch;
    struct hrr_replay_call *call;
    const struct hrr_replay_options *options;
    bool times;
    bool hashes;
    bool isolates;
    bool seeks_strays;
    uint64_t runs;
    struct hrr_snapshot snapshot;
    struct hrr_isolate *isolate;
};

/* Held for writing during a snapshot, which no other launch may disturb. */
static pthread_rwlock_t stage = PTHREAD_RWLOCK_INITIALIZER;

static struct study *_Atomic isolating; /* while its kernel runs */
static atomic_bool has_isolated;
static atomic_bool has_matched;

bool hrr_study_has_isolated(void)
{
    return has_isolated;
}

bool hrr_study_has_matched(void)
{
    return has_matched;
}

static bool passes_filter(const struct hrr_launch *launch)
{
    const char *filter = launch->call->replay->options->kernel_filter;
    const char *name = hrr_note_text(launch->kernel, "name");
    bool passes = !filter || strstr(name, filter) || strstr(hrr_demangle(name).text, filter);

    if (passes)
        has_matched = true;
    return passes;
}

static bool queue(const struct study *study, bool is_first)
{
    struct hrr_stopwatch *stopwatch = study->times ? hrr_timing_start(study->launch) : NULL;

    if (study->times && !stopwatch)
        return false;
    bool is_made = is_first ? hrr_replay_perform(study->call) : hrr_launch_again(study->launch);
    if (stopwatch)
        hrr_timing_stop(stopwatch, study->launch);
    return is_made;
}

static bool run_and_wait(const struct study *study, bool is_first)
{
    struct hrr_running *running = hrr_running_add(study->launch);

    if (!running)
        return false;
    bool succeeded =
        queue(study, is_first) && hrr_wait_for_stream(study->call, study->launch->stream);
    hrr_running_remove(running);
    return succeeded;
}

static bool run_without_snapshot(const struct study *study)
{
    const struct hrr_replay_options *options = study->options;

    if (options->sync_after_launch || options->sync_after_event)
        return run_and_wait(study, true);
    if (!options->check_memory)
        return queue(study, true);

    struct hrr_running *running = hrr_running_add(study->launch);
    if (!running)
        return false;
    bool is_made = queue(study, true);
    return hrr_running_remove_later(running, study->launch) && is_made;
}

static bool fail_to_isolate(const struct study *study, struct hrr_error *error)
{
    hrr_fail_within(error, "cannot isolate this launch");
    return hrr_replay_fail(study->call, error);
}

static bool begin_archive(struct study *study, uint64_t nearby)
{
    struct hrr_error error;

    study->isolate = hrr_isolate_begin(&study->snapshot, nearby, &error);
    return study->isolate || fail_to_isolate(study, &error);
}

static bool end_archive(struct study *study, bool has_finished)
{
    struct hrr_isolate *isolate = study->isolate;
    struct hrr_error error;

    study->isolate = NULL;
    if (!hrr_isolate_end(isolate, has_finished, &error))
        return fail_to_isolate(study, &error);
    hrr_replay_note(study->call, HRR_SECTION_CAVEAT,
                    "replay stopped here, and --isolate wrote the launch to %s",
                    study->options->output);
    hrr_report_stop(study->call->replay->report);
    return true;
}

void hrr_study_fault(const struct hrr_gpu_fault *fault)
{
    struct study *study = atomic_exchange(&isolating, NULL);

    if (!study)
        return;
    if (!study->isolate && !hrr_snapshot_gather(&study->snapshot))
        hrr_replay_fail_memory(study->call);
    else if (study->isolate ||
             begin_archive(study, fault->allocation_size ? fault->allocation_address : 0))
        end_archive(study, false);
}

static bool run_first(struct study *study)
{
    if (!hrr_snapshot_begin(&study->snapshot))
        return false;
    /* Hardware gives no warning of a fault, so there the archive must be whole beforehand. */
    if (study->isolates && !study->snapshot.watcher && !begin_archive(study, 0))
        return false;
    isolating = study->isolates ? study : NULL;
    bool has_run = run_and_wait(study, true) && hrr_snapshot_end(&study->snapshot);
    isolating = NULL;
    return has_run;
}

static bool run_again(const struct study *study)
{
    uint64_t different = 0;

    for (uint64_t run = 1; run < study->runs && !hrr_report_stopped(study->call->replay->report);
         run++) {
        bool is_same = true;

        hrr_activity_mark(study->call->lane->activity, true);
        if (!hrr_snapshot_restore(&study->snapshot) || !run_and_wait(study, false) ||
            !hrr_snapshot_compare(&study->snapshot, &is_same))
            return false;
        different += !is_same;
    }
    if (different > 0)
        hrr_replay_note(study->call, HRR_SECTION_CAVEAT,
                        "%" PRIu64 " of %" PRIu64 " runs of %s gave another result than the first",
                        different, study->runs,
                        hrr_kernel_name_of(study->call->replay->process, study->call->kernel).text);
    return true;
}

static bool run_with_snapshot(struct study *study)
{
    bool has_run = run_first(study);

    if (has_run && study->isolates && !study->isolate && !begin_archive(study, 0))
        return false;
    has_run =
        has_run && (!study->seeks_strays || hrr_strays_check(&study->snapshot)) && run_again(study);
    if (study->isolate && !end_archive(study, has_run))
        return false;
    if (has_run && study->hashes)
        hrr_trace_changes(&study->snapshot);
    return has_run;
}

static bool run_alone(struct study *study, const struct hrr_memory_check *watcher)
{
    if (!hrr_wait_for_all_devices(study->call) ||
        !hrr_wait_for_stream(study->call, study->launch->stream))
        return false;
    study->snapshot = (struct hrr_snapshot){.launch = study->launch,
                                            .globals = hrr_regions_globals(study->launch),
                                            .watcher = watcher,
                                            .keeps_reads = study->isolates};
    bool succeeded = study->snapshot.globals && run_with_snapshot(study);
    hrr_snapshot_free(&study->snapshot);
    return succeeded;
}

bool hrr_study_launch(const struct hrr_launch *launch, const struct hrr_memory_check *watcher)
{
    const struct hrr_replay_options *options = launch->call->replay->options;
    bool is_chosen = passes_filter(launch);
    struct study study = {
        .launch = launch,
        .call = launch->call,
        .options = options,
        .times = is_chosen && options->timing,
        .hashes = is_chosen && options->hash_launches,
        .isolates = launch->position.index == options->isolate.index &&
                    launch->position.node == options->isolate.node,
        .seeks_strays = hrr_strays_are_possible(launch->call->replay),
        .runs = is_chosen && options->repeat != HRR_OPTION_UNSET ? options->repeat : 1,
    };
    bool needs_snapshot = study.hashes || study.isolates || study.seeks_strays || study.runs > 1;

    if (study.isolates)
        has_isolated = true;
    if (is_chosen && options->trace_kernels)
        hrr_trace_launch(launch);
    if (needs_snapshot)
        pthread_rwlock_wrlock(&stage);
    else
        pthread_rwlock_rdlock(&stage);
    bool succeeded = needs_snapshot ? run_alone(&study, watcher) : run_without_snapshot(&study);
    pthread_rwlock_unlock(&stage);
    return succeeded;
}
