#include "playback/engine/memory/host.h"

#include "archive/notes.h"
#include "common/clock.h"
#include "playback/engine/handles.h"
#include "playback/engine/hip.h"
#include "playback/engine/lane.h"
#include "playback/engine/memory/allocators.h"
#include "playback/engine/memory/checks.h"
#include "playback/engine/memory/due.h"
#include "playback/engine/memory/shared/accesses.h"
#include "playback/engine/memory/shared/callbacks.h"
#include "playback/engine/memory/shared/forecast.h"
#include "playback/engine/memory/shared/inputs.h"
#include "playback/engine/memory/shared/queued.h"
#include "playback/engine/memory/shared/results.h"
#include "playback/engine/operations.h"
#include "playback/options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For a kernel that polls and yet may be making progress. */
#define LONGEST_POLLING (10000 * HRR_MILLISECOND)

enum {
    SLOWDOWN = 4,
    PAUSE_US = 1000,
};

static bool has_note(const struct hrr_replay *replay, enum hrr_attachment_kind kind)
{
    return hrr_note_next(replay->process, hrr_attachment_name(kind), NULL) != NULL;
}

bool hrr_host_start(struct hrr_replay *replay)
{
    struct hrr_shared *shared = replay->memory->shared;

    shared->replay = replay;
    shared->softgpu = hrr_options_as_on_hardware() ? NULL : replay->softgpu;
    /* Replay must not write the source of an upload that is still queued. */
    shared->runs_singly =
        has_note(replay, HRR_ATTACHED_UPLOAD_CHANGED) || has_note(replay, HRR_ATTACHED_CALLBACK);
    shared->will_watch = has_note(replay, HRR_ATTACHED_HOST_REACH);
    for (const struct hrr_value *caveat = NULL;
         (caveat = hrr_note_next(replay->process, "caveat", caveat));) {
        if (hrr_note_number(caveat, "blind") ||
            !strcmp(hrr_note_text(caveat, "kind"), "host_memory"))
            hrr_report_note(replay->report, HRR_SECTION_SUSPECT,
                            "the recording may lack some inputs: follow the line that starts with "
                            "'while recording'");
    }
    return hrr_range_history_load(shared, HRR_TOPIC_WITHHELD, &shared->withheld) &&
           (hrr_report_pass(replay->report)->is_plain
                ? hrr_range_history_add(shared, HRR_TOPIC_WRITES, HRR_HISTORY_RESTART, 0, 0)
                : hrr_range_history_load(shared, HRR_TOPIC_WRITES, &shared->writes));
}

static bool read_attachment(struct hrr_replay_call *call, const struct hrr_value *attachments,
                            size_t place, struct hrr_attachment *attachment)
{
    const struct hrr_value *value = &attachments->list.items[place];

    return hrr_attachment_read(value, attachment) || hrr_memory_damaged(call, value->name);
}

static bool write_source(struct hrr_replay_call *call, const struct hrr_attachment *change)
{
    struct hrr_live_box target;

    hrr_replay_note(call, HRR_SECTION_SUSPECT,
                    "the source of a queued upload changed before the program had waited for it, "
                    "so what was uploaded is not known: wait before reusing it, and record again");
    if (hrr_watched_at(call->replay->memory->shared, change->box.start))
        return true;
    if (!hrr_box_locate(call, change, NULL, &target))
        return false;
    hrr_box_tell_change(call, &target);
    return hrr_box_write(call, &target);
}

/* Frees them too. */
static bool foresee(struct hrr_replay_call *call, struct hrr_coming_change *changes)
{
    bool ok = true;

    for (struct hrr_coming_change *next; changes; changes = next) {
        ok = ok && hrr_inputs_foresee(call, &changes->attachment);
        next = changes->next;
        free(changes);
    }
    return ok;
}

static bool drain(struct hrr_replay_call *call)
{
    struct hrr_coming_change *sources;
    enum hrr_gpu_state state;

    if (!hrr_queued_drain(call, &state))
        return false;
    if (state == HRR_GPU_IDLE || !has_note(call->replay, HRR_ATTACHED_UPLOAD_CHANGED))
        return true;
    /* An upload that has yet to run will find its source as the CPU leaves it. */
    bool ok = hrr_forecast_sources(call, &sources);
    for (; ok && sources; sources = sources->next)
        ok = write_source(call, &sources->attachment);
    return ok;
}

static bool reach(struct hrr_replay_call *call, const struct hrr_attachment *attachment)
{
    struct hrr_shared *shared = call->replay->memory->shared;
    struct hrr_watched *watched;

    if (!hrr_shared_watch(call, attachment->box.start, &watched))
        return false;
    if (watched && attachment->kind == HRR_ATTACHED_HOST_EXPOSED)
        watched->is_exposed = true;
    else if (watched)
        watched->observed_for = hrr_next_work_number(shared);
    return true;
}

/* The recording's first copy of an allocation comes with its first `host_reach`. */
static void end_changes(struct hrr_shared *shared, const struct hrr_value *attachments)
{
    for (const struct hrr_value *value = NULL;
         (value = hrr_attachments_next(attachments, HRR_ATTACHED_HOST_REACH, value));) {
        struct hrr_watched *watched = hrr_watched_at(shared, hrr_value_number(value, 0));

        if (watched)
            watched->is_fresh = false;
    }
    hrr_inputs_flush(shared);
}

/* Format 1 has these on entry, and no note that announces them. */
static bool await_source(struct hrr_replay_call *call, const struct hrr_attachment *change)
{
    struct hrr_shared *shared = call->replay->memory->shared;
    uint64_t handle = 0;

    if (!shared->runs_singly &&
        hrr_handles_find(call->replay->handles, HRR_HANDLE_STREAM, change->stream, &handle)) {
        struct hrr_work *work = hrr_queued_add(call, false);
        void *stream = hrr_pointer_to(handle);

        if (!work)
            return false;
        hrr_queued_made(call, work, &stream);
        work->is_open = false;
    }
    shared->runs_singly = true;
    return drain(call) && write_source(call, change);
}

static bool take_download(struct hrr_replay_call *call, const struct hrr_attachment *download,
                          bool checks)
{
    const struct hrr_shared *shared = call->replay->memory->shared;
    struct hrr_watched *watched = hrr_watched_at(shared, download->box.start);
    struct hrr_live_box target;

    if (!hrr_box_locate(call, download, call->memory ? &call->memory->download : NULL, &target))
        return false;
    if (hrr_shared_is_signalled(shared) &&
        hrr_due_is_expected(call->replay->memory, download->box.start))
        hrr_replay_note(call, HRR_SECTION_SUSPECT, HRR_MAY_BE_OVERWRITTEN);
    hrr_due_settle(call->replay->memory, &download->box);
    if (watched && target.allocation)
        return hrr_results_of_download(call, watched, download, &target, checks);
    return !checks || hrr_check_download(call, download, &target);
}

/* A release brings these on entry, since their memory is gone by its return. */
static bool take_last_download(struct hrr_replay_call *call, const struct hrr_attachment *download)
{
    HRR_HIP(hipDeviceSynchronize, 0);
    bool ok = take_download(call, download, true);
    hrr_results_report(call);
    return ok;
}

static bool enter(struct hrr_replay_call *call, const struct hrr_attachment *attachment)
{
    struct hrr_shared *shared = call->replay->memory->shared;

    switch (attachment->kind) {
    case HRR_ATTACHED_MANAGED_VARIABLE:
        return hrr_managed_variable_bind(call, attachment);
    case HRR_ATTACHED_HOST_REACH:
    case HRR_ATTACHED_HOST_EXPOSED:
        return reach(call, attachment);
    case HRR_ATTACHED_HOST_CHANGE:
        return hrr_inputs_observe(call, attachment);
    case HRR_ATTACHED_DOWNLOAD:
        return take_last_download(call, attachment);
    case HRR_ATTACHED_HOST_CHECK:
        shared->all_observed_for = hrr_next_work_number(shared);
        return true;
    case HRR_ATTACHED_UPLOAD_CHANGED:
        return await_source(call, attachment);
    default:
        return true;
    }
}

static bool enter_all(struct hrr_replay_call *call, const struct hrr_value *attachments)
{
    struct hrr_attachment attachment;

    for (size_t i = 0; i < hrr_value_count(attachments); i++) {
        if (!read_attachment(call, attachments, i, &attachment) || !enter(call, &attachment))
            return false;
    }
    end_changes(call->replay->memory->shared, attachments);
    return true;
}

static bool begin_work(struct hrr_replay_call *call, bool joins)
{
    struct hrr_memory_call *state = hrr_memory_call_of(call);

    if (!state || !(state->work = hrr_queued_add(call, joins)))
        return false;
    /* A call that blocks on stalled work may need another thread's to end it. */
    call->keeps_turn = !state->may_stall;
    return true;
}

static bool expect_write(struct hrr_replay_call *call, struct hrr_work *work,
                         const struct hrr_box *box)
{
    /* A pitched fill is checked with the memory that it names, though the CPU may make it. */
    bool is_download = call->operation->kind != HRR_WORK_FILL || !work || !work->names_memory;

    if (is_download && hrr_shared_is_signalled(call->replay->memory->shared) &&
        hrr_due_is_expected(call->replay->memory, box->start))
        hrr_replay_note(call, HRR_SECTION_DOUBT, HRR_OVERWROTE_SIGNALLED);
    return (!is_download || hrr_due_expect(call, box->start)) &&
           (!work || !box->width || hrr_accesses_write(call, work, box, is_download));
}

static bool announce_writes(struct hrr_replay_call *call)
{
    const struct hrr_value *before = &call->recorded->before;
    struct hrr_work *work = call->memory ? call->memory->work : NULL;
    struct hrr_attachment attachment;
    bool ok = true;

    for (size_t i = 0; ok && i < hrr_value_count(before); i++) {
        enum hrr_attachment_kind kind = hrr_attachment_kind(&before->list.items[i]);

        if (kind == HRR_ATTACHED_DOWNLOAD_DUE)
            ok = read_attachment(call, before, i, &attachment) &&
                 expect_write(call, work, &attachment.box);
        else if (kind == HRR_ATTACHED_CALLBACK && work)
            ok = read_attachment(call, before, i, &attachment) &&
                 hrr_callback_stand_in(call, work, attachment.number);
    }
    return ok;
}

/* Streams take turns in the order of the calls, so that one archive gives one verdict. */
static void await_other_streams(const struct hrr_replay_call *call)
{
    const struct hrr_replay *replay = call->replay;
    struct hrr_shared *shared = replay->memory->shared;
    uint64_t stream = hrr_stream_key(call->operation);

    /* A wait may be dropped to see whether it matters. */
    if (stream != shared->last_stream && shared->last_stream && replay->softgpu &&
        replay->options->drop.count == 0)
        replay->softgpu->settle();
    shared->last_stream = stream;
}

/* It told the program nothing. There may be thousands, and each drain would let a kernel spin. */
static bool is_fruitless_poll(const struct hrr_replay_call *call)
{
    return call->operation->waits && call->recorded_status == HRR_HIP_NOT_READY &&
           hrr_value_count(&call->recorded->before) == 0 &&
           hrr_value_count(&call->recorded->after) == 0;
}

bool hrr_host_enter(struct hrr_replay_call *call)
{
    struct hrr_shared *shared = call->replay->memory->shared;
    const struct hrr_operation *operation = call->operation;
    const struct hrr_call *recorded = call->recorded;
    struct hrr_coming_change *coming = NULL;
    struct hrr_attachment launch;

    if (call->parent || call->function->effect == HRR_EFFECT_CONFIGURE_LAUNCH ||
        call->function->effect == HRR_EFFECT_SET_ARGUMENT || is_fruitless_poll(call))
        return true;
    if (operation->kind == HRR_WORK_HOST)
        hrr_replay_note(call, HRR_SECTION_SUSPECT,
                        "the program's callback did not run, and may have changed more than the "
                        "recording saw: do its work after a wait instead, and record again");
    if (hrr_attachments_find(&recorded->before, HRR_ATTACHED_HOST_LAUNCH, &launch) &&
        launch.number && !hrr_forecast_take_launch(call, launch.number, &coming))
        return false;
    bool joins = !coming && hrr_queued_joins(call);
    /* Managed variables may come to exist within a launch, whose kernel then writes them. */
    bool ok =
        joins || (drain(call) && enter_all(call, &recorded->before) &&
                  (!hrr_operation_runs_kernels(operation) || enter_all(call, &recorded->after)));
    ok = foresee(call, coming) && ok;
    hrr_inputs_flush(call->replay->memory->shared);
    if (ok && shared->unfinished && operation->waits && !operation->failed &&
        (ok = hrr_memory_call_of(call) != NULL))
        call->memory->may_stall = true;
    /* A download must be over when watching starts, or it would pass for a kernel's writes. */
    if (shared->will_watch && hrr_attachments_have(&recorded->before, HRR_ATTACHED_DOWNLOAD_DUE))
        shared->runs_singly = true;
    if (ok && hrr_operation_is_work(operation) && !operation->order.captured &&
        call->recorded_status == HRR_HIP_SUCCESS) {
        if (shared->runs_singly)
            ok = begin_work(call, joins);
        else
            await_other_streams(call);
    }
    return ok && announce_writes(call);
}

static bool foresee_return(struct hrr_replay_call *call)
{
    const struct hrr_value *after = &call->recorded->after;
    struct hrr_attachment change;

    for (size_t i = 0; i < hrr_value_count(after); i++) {
        if (!read_attachment(call, after, i, &change) ||
            (change.kind == HRR_ATTACHED_HOST_CHANGE && !hrr_inputs_foresee(call, &change)) ||
            (change.kind == HRR_ATTACHED_UPLOAD_CHANGED && !write_source(call, &change)))
            return false;
    }
    hrr_inputs_flush(call->replay->memory->shared);
    return true;
}

static bool give_up(struct hrr_replay_call *call, enum hrr_gpu_state state)
{
    hrr_replay_note(call, HRR_SECTION_DOUBT,
                    "the GPU is waiting for the CPU to write host memory, and the recording sees "
                    "such writes only at HIP calls: %s",
                    state == HRR_GPU_STALLED
                        ? "make the kernel end before the CPU answers it, and record again"
                        : "if it is only slow, --sync-watchdog-ms sets a longer limit");
    hrr_report_stop(call->replay->report);
    return false;
}

bool hrr_host_release_work(struct hrr_replay_call *call)
{
    const struct hrr_shared *shared = call->replay->memory->shared;
    uint64_t limit = LONGEST_POLLING + SLOWDOWN * call->recorded->duration_ns;
    enum hrr_gpu_state state;

    if (!call->memory->may_stall)
        return true;
    hrr_lane_await_return(call->lane);
    if (!hrr_queued_drain(call, &state) || state == HRR_GPU_IDLE)
        return !hrr_report_stopped(call->replay->report);
    if (!foresee_return(call))
        return false;
    while (hrr_queued_drain(call, &state)) {
        if (state == HRR_GPU_IDLE || !hrr_queued_awaits_cpu(call))
            return true;
        if (state == HRR_GPU_STALLED ||
            (!call->replay->options->sync_watchdog_ms && hrr_now() - shared->calm_since_ns > limit))
            return give_up(call, state);
        usleep(PAUSE_US);
    }
    return false;
}

void hrr_host_invoked(struct hrr_replay_call *call)
{
    bool is_queued =
        (call->outcome == HRR_OUTCOME_REPLAYED || call->outcome == HRR_OUTCOME_STUBBED) &&
        call->result.status == HRR_HIP_SUCCESS && !call->operation->waits;
    void *stream = hrr_call_stream(call);

    hrr_queued_made(call, call->memory->work, is_queued ? &stream : NULL);
}

/* Format 1 checks one part of an allocation at a time, once no work reaches it. */
static bool check_part(struct hrr_replay_call *call, const struct hrr_attachment *part)
{
    struct hrr_watched *watched = hrr_watched_at(call->replay->memory->shared, part->box.start);

    if (!watched)
        return true;
    if (part->box.width == 0 ||
        part->box.width > watched->size - (part->box.start - watched->start))
        return hrr_memory_damaged(call, hrr_attachment_name(part->kind));
    hrr_due_settle(call->replay->memory, &part->box);
    return hrr_results_in_range(call, watched, part->box.start, part->box.width, NULL);
}

static bool leave(struct hrr_replay_call *call, const struct hrr_attachment *attachment,
                  bool checks, bool checks_all)
{
    switch (attachment->kind) {
    case HRR_ATTACHED_DOWNLOAD:
        return take_download(call, attachment, checks);
    case HRR_ATTACHED_UPLOAD_CHANGED:
        return write_source(call, attachment);
    case HRR_ATTACHED_HOST_CHANGE:
        return hrr_inputs_observe(call, attachment) &&
               (checks_all || !checks || check_part(call, attachment));
    case HRR_ATTACHED_HOST_CHECK:
        return checks_all || !checks || check_part(call, attachment);
    default:
        return enter(call, attachment);
    }
}

bool hrr_host_return(struct hrr_replay_call *call, bool checks)
{
    struct hrr_shared *shared = call->replay->memory->shared;
    const struct hrr_value *after = &call->recorded->after;
    struct hrr_attachment attachment;
    bool ok = !call->memory || !call->memory->work || hrr_queued_returned(call, call->memory->work);

    if (call->parent || hrr_operation_runs_kernels(call->operation) || is_fruitless_poll(call) ||
        (!call->operation->waits && hrr_value_count(after) == 0))
        return ok;
    bool checks_all = hrr_attachments_find(after, HRR_ATTACHED_HOST_CHECK, &attachment) &&
                      attachment.box.start == 0;
    ok = ok && drain(call);
    for (size_t i = 0; ok && i < hrr_value_count(after); i++)
        ok = read_attachment(call, after, i, &attachment) &&
             leave(call, &attachment, checks, checks_all);
    end_changes(shared, after);
    for (struct hrr_work *work; ok && (work = hrr_queued_take(shared, false));) {
        ok = hrr_results_of_work(call, work, checks && checks_all);
        hrr_queued_free(shared, work);
    }
    hrr_results_report(call);
    if (checks_all && !shared->unfinished)
        shared->early_calls = 0;
    return ok;
}

void hrr_host_finish(struct hrr_replay *replay)
{
    struct hrr_call end = {.index = HRR_NO_CALL, .entry_order = UINT64_MAX};
    struct hrr_replay_call call = {.replay = replay,
                                   .recorded = &end,
                                   .function = &hrr_functions[HRR_API_hipDeviceSynchronize]};
    enum hrr_gpu_state state;

    if (hrr_queued_drain(&call, &state))
        hrr_results_finish(&call);
    hrr_due_report(replay, 0, UINT64_MAX);
}
