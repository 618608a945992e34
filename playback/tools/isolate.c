/* --isolate: chooses the launch, and the moments at which its archive is written. */
#include "playback/tools/isolated_archive.h"

#include <hrr/archive.h>

struct isolation {
    atomic_bool is_reached;
    struct hrr_launch *_Atomic running; /* until its kernel has faulted or finished */
    struct hrr_isolate *archive;
};

static bool is_wanted(const struct hrr_replay *replay)
{
    uint64_t chosen = replay->options->process;

    return replay->options->isolate.by != HRR_CHOOSE_NONE &&
           (chosen == HRR_OPTION_UNSET || chosen == hrr_process_info(replay->process)->pid);
}

static bool is_chosen(const struct hrr_event *event)
{
    struct hrr_position wanted = event->replay->options->isolate.position;

    return event->launch->position.index == wanted.index &&
           event->launch->position.node == wanted.node;
}

static bool plan(const struct hrr_event *event)
{
    struct isolation *isolation = event->state;

    if (is_chosen(event)) {
        isolation->is_reached = true;
        hrr_launch_need(event->launch, HRR_NEED_INPUTS);
    }
    return true;
}

static bool fail(const struct hrr_launch *launch, struct hrr_error *error)
{
    hrr_fail_within(error, "cannot isolate this launch");
    return hrr_replay_fail(launch->call, error);
}

static bool begin_archive(struct isolation *isolation, struct hrr_launch *launch, uint64_t nearby)
{
    struct hrr_error error;

    return hrr_isolate_begin(isolation->archive, nearby, &error) || fail(launch, &error);
}

static bool end_archive(struct isolation *isolation, struct hrr_launch *launch, bool has_finished)
{
    struct hrr_isolate *archive = isolation->archive;
    struct hrr_error error;

    isolation->archive = NULL;
    if (!hrr_isolate_end(archive, has_finished, &error))
        return fail(launch, &error);
    hrr_replay_note(launch->call, HRR_SECTION_CAVEAT, "replay stopped at the isolated launch");
    hrr_report_stop(launch->call->replay->report);
    return true;
}

static bool before_run(const struct hrr_event *event)
{
    struct isolation *isolation = event->state;
    struct hrr_error error;

    if (!is_chosen(event) || isolation->archive)
        return true;
    isolation->archive = hrr_isolate_new(event->launch->snapshot, &error);
    if (!isolation->archive)
        return fail(event->launch, &error);
    isolation->running = event->launch;
    /* Hardware gives no warning of a fault, so there the archive must be whole beforehand. */
    return event->launch->snapshot->watcher || begin_archive(isolation, event->launch, 0);
}

static bool launched(const struct hrr_event *event)
{
    struct isolation *isolation = event->state;

    return !is_chosen(event) || !atomic_exchange(&isolation->running, NULL) ||
           (begin_archive(isolation, event->launch, 0) &&
            end_archive(isolation, event->launch, true));
}

static bool launch_failed(const struct hrr_event *event)
{
    struct isolation *isolation = event->state;

    return !is_chosen(event) || !atomic_exchange(&isolation->running, NULL) ||
           end_archive(isolation, event->launch, false);
}

static bool fault(const struct hrr_event *event)
{
    struct isolation *isolation = event->state;
    struct hrr_launch *launch = atomic_exchange(&isolation->running, NULL);

    if (!launch)
        return true;
    if (!hrr_snapshot_gather(launch->snapshot))
        return hrr_replay_fail_memory(launch->call);
    return begin_archive(isolation, launch,
                         event->fault->allocation_size ? event->fault->allocation_address : 0) &&
           end_archive(isolation, launch, false);
}

static bool whole_graph(const struct hrr_event *event)
{
    if (event->call->recorded->index != event->replay->options->isolate.position.index)
        return true;
    hrr_replay_note(event->call, HRR_SECTION_ERROR, "cannot isolate a node of this graph: %s",
                    event->reason);
    return false;
}

static bool returned(const struct hrr_event *event)
{
    const struct isolation *isolation = event->state;
    struct hrr_position wanted = event->replay->options->isolate.position;
    struct hrr_replay_call *call = event->call;

    if (call->parent || call->recorded->index != wanted.index || isolation->is_reached ||
        hrr_report_stopped(event->replay->report))
        return true;
    if (call->function->effect != HRR_EFFECT_LAUNCH_GRAPH)
        hrr_replay_note(call, HRR_SECTION_ERROR,
                        "--isolate needs a call that runs one kernel%s: --trace-kernels lists them",
                        wanted.node == HRR_NO_NODE ? "" : ", and this call is not a graph");
    else
        hrr_replay_note(call, HRR_SECTION_ERROR,
                        "--isolate needs INDEX:NODE for one of this graph's kernels: "
                        "--trace-kernels lists them");
    return false;
}

static bool finish(const struct hrr_event *event)
{
    const struct isolation *isolation = event->state;
    struct hrr_position wanted = event->replay->options->isolate.position;
    struct hrr_report *report = event->replay->report;

    if (!isolation->is_reached)
        hrr_report_note(report, hrr_report_stopped(report) ? HRR_SECTION_NOTE : HRR_SECTION_ERROR,
                        "nothing was isolated: replay ended without running %s",
                        hrr_position_format(wanted.index, wanted.node).text);
    return true;
}

const struct hrr_tool hrr_isolate_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct isolation),
    .on = {[HRR_ON_PLAN_LAUNCH] = plan,
           [HRR_ON_BEFORE_RUN] = before_run,
           [HRR_ON_LAUNCHED] = launched,
           [HRR_ON_LAUNCH_FAILED] = launch_failed,
           [HRR_ON_WHOLE_GRAPH] = whole_graph,
           [HRR_ON_RETURN] = returned,
           [HRR_ON_FAULT] = fault,
           [HRR_ON_FINISH] = finish},
};
