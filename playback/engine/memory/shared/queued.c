#include "playback/engine/memory/shared/queued.h"

#include "common/clock.h"
#include "model/api/hip_flags.h"
#include "model/attachments.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/shared/accesses.h"
#include "playback/engine/memory/shared/forecast.h"
#include "playback/engine/operations.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* Hardware cannot say that it has stalled. It gets this, and SLOWDOWN times the recorded time. */
#define LEAST_STALL (2000 * HRR_MILLISECOND)

enum {
    SLOWDOWN = 4,
    EAGER_POLLS = 200,
    PAUSE_US = 100,
};

static struct hrr_shared *shared_of(const struct hrr_replay_call *call)
{
    return call->replay->memory->shared;
}

static bool is_plain_launch(const struct hrr_replay_call *call)
{
    const struct hrr_call *recorded = call->recorded;

    return call->operation->kind == HRR_WORK_KERNEL && !call->operation->event &&
           recorded->return_order == recorded->entry_order + 1 && !call->operation->failed &&
           hrr_value_count(&recorded->before) <= 1 && hrr_value_count(&recorded->after) == 0 &&
           !hrr_attachments_have(&recorded->before, HRR_ATTACHED_HOST_REACH);
}

bool hrr_queued_joins(const struct hrr_replay_call *call)
{
    const struct hrr_work *last = shared_of(call)->extensible;

    return last && is_plain_launch(call) && last->stream == hrr_stream_key(call->operation);
}

struct hrr_work *hrr_queued_add(struct hrr_replay_call *call, bool joins)
{
    struct hrr_shared *shared = shared_of(call);
    struct hrr_work *work = joins ? shared->extensible : malloc(sizeof *work);
    struct hrr_work **end = &shared->unfinished;
    unsigned effect = call->function->effect;

    if (!work) {
        hrr_replay_fail_memory(call);
        return NULL;
    }
    if (!joins) {
        shared->last_number = hrr_next_work_number(shared);
        *work = (struct hrr_work){
            .number = shared->last_number,
            .index = call->recorded->index,
            .api = call->function->name,
            .entry_ns = call->recorded->entry_ns,
            .stream = hrr_stream_key(call->operation),
            .device = call->recorded->device,
            .runs_kernels = hrr_operation_runs_kernels(call->operation),
            .names_memory = hrr_attachments_have(&call->recorded->before, HRR_ATTACHED_HOST_REACH),
        };
        work->writes_value = work->names_memory && (effect == HRR_EFFECT_WRITE_VALUE ||
                                                    effect == HRR_EFFECT_BATCH_VALUES);
        work->waits_for_value = work->names_memory && (effect == HRR_EFFECT_WAIT_VALUE ||
                                                       effect == HRR_EFFECT_BATCH_VALUES);
        while (*end)
            end = &(*end)->next;
        *end = work;
        shared->work_count += work->runs_kernels || work->names_memory;
    }
    work->is_made = false;
    work->is_open = true;
    shared->extensible = is_plain_launch(call) ? work : NULL;
    return work;
}

void hrr_queued_made(struct hrr_replay_call *call, struct hrr_work *work, void *const *stream)
{
    struct hrr_shared *shared = shared_of(call);

    work->is_made = true;
    shared->calm_since_ns = hrr_now();
    if (!stream)
        return;
    if (!work->marker) {
        work->marker = hrr_map_get(&shared->spare_markers, (uint64_t)work->device);
        hrr_map_remove(&shared->spare_markers, (uint64_t)work->device);
    }
    /* An event cannot mark a stream of another device than its own. */
    if ((!work->marker &&
         HRR_HIP(hipEventCreateWithFlags, (void *)&work->marker, HRR_FLAG_EVENT_DISABLE_TIMING)) ||
        HRR_HIP(hipEventRecord, .event = work->marker, .stream = *stream))
        HRR_HIP(hipStreamSynchronize, *stream);
}

void hrr_queued_free(struct hrr_shared *shared, struct hrr_work *work)
{
    if ((work->runs_kernels || work->names_memory) && --shared->work_count == 0)
        shared->quiet_at = shared->last_number;
    free(work->pages.items);
    free(work);
}

static bool await_program(struct hrr_replay_call *call, struct hrr_work *work)
{
    struct hrr_shared *shared = shared_of(call);

    if (!work->is_finished || work->is_open)
        return true;
    /* The call failed or never returned, so the program cannot wait for its work. */
    if (!work->item.ticket.queue) {
        hrr_queued_free(shared, work);
        return true;
    }
    return hrr_backlog_add(&shared->finished, &work->item) || hrr_replay_fail_memory(call);
}

bool hrr_queued_returned(struct hrr_replay_call *call, struct hrr_work *work)
{
    work->is_made = true;
    work->is_open = false;
    work->item.ticket = call->operation->order.ticket;
    return await_program(call, work);
}

static bool has_passed(const struct hrr_work *work)
{
    return work->is_made &&
           (!work->marker || HRR_HIP(hipEventQuery, work->marker) != HRR_HIP_NOT_READY);
}

static const struct hrr_work *first_running(const struct hrr_shared *shared)
{
    const struct hrr_work *work = shared->unfinished;

    while (work && (!work->is_made || has_passed(work)))
        work = work->next;
    return work;
}

static bool has_timed_out(struct hrr_replay_call *call, const struct hrr_work *work)
{
    const struct hrr_shared *shared = shared_of(call);
    uint64_t waited = hrr_now() - shared->calm_since_ns;

    if (waited < LEAST_STALL)
        return false;
    uint64_t waited_for_ns = hrr_forecast_next_check_ns(call);
    return waited_for_ns <= work->entry_ns ||
           (waited - LEAST_STALL) / SLOWDOWN >= waited_for_ns - work->entry_ns;
}

static enum hrr_gpu_state await_gpu(struct hrr_replay_call *call)
{
    const struct hrr_shared *shared = shared_of(call);
    const struct hrr_work *work;

    for (unsigned polls = 0; (work = first_running(shared)); polls++) {
        enum hrr_gpu_state state = shared->softgpu ? shared->softgpu->settle() : HRR_GPU_IDLE;

        if (state != HRR_GPU_IDLE)
            return state;
        if (polls < EAGER_POLLS) {
            sched_yield();
            continue;
        }
        usleep(PAUSE_US);
        /* The software GPU is idle only while the runtime, or another process, holds it up. */
        if ((!shared->softgpu || call->replay->ranks) && has_timed_out(call, work)) {
            hrr_work_note(shared, work, shared->softgpu ? HRR_SECTION_SUSPECT : HRR_SECTION_DOUBT,
                          "replay went on before this work had finished, in case it was waiting "
                          "for the CPU: --softgpu can tell whether it is");
            return HRR_GPU_POLLING;
        }
        if (hrr_report_stopped(call->replay->report))
            return HRR_GPU_POLLING;
    }
    return HRR_GPU_IDLE;
}

static void keep_marker(struct hrr_shared *shared, struct hrr_work *work)
{
    if (work->marker &&
        (hrr_map_get(&shared->spare_markers, (uint64_t)work->device) ||
         !hrr_map_put(&shared->spare_markers, (uint64_t)work->device, work->marker)))
        HRR_HIP(hipEventDestroy, work->marker);
    work->marker = NULL;
}

/*
 * Takes out the work that has finished, in its order. Thousands may be queued behind a stall, so
 * the first that is still running answers for the rest of its stream.
 */
static bool take_finished(struct hrr_replay_call *call, struct hrr_work **finished)
{
    struct hrr_shared *shared = shared_of(call);
    struct hrr_work **end = finished;
    struct hrr_map busy_streams = {0};
    bool ok = true;

    for (struct hrr_work **link = &shared->unfinished; ok && *link;) {
        struct hrr_work *work = *link;

        if ((work->marker && hrr_map_find(&busy_streams, work->stream)) || !has_passed(work)) {
            ok = !work->is_made || hrr_map_insert(&busy_streams, work->stream);
            link = &work->next;
            continue;
        }
        *link = work->next;
        work->next = NULL;
        work->is_finished = true;
        keep_marker(shared, work);
        *end = work;
        end = &work->next;
        shared->calm_since_ns = hrr_now();
    }
    hrr_map_free(&busy_streams);
    return ok || hrr_replay_fail_memory(call);
}

/* After a stall, several pieces of work finish together, and what they did goes to the last. */
static bool attribute(struct hrr_replay_call *call, struct hrr_work *finished)
{
    struct hrr_shared *shared = shared_of(call);
    struct hrr_work *work = finished ? finished : shared->unfinished;
    uint64_t fences = shared->softgpu ? shared->softgpu->counts().host_fences : 0;

    while (finished && work->next)
        work = work->next;
    bool is_signal = fences != shared->host_fences || work->writes_value;
    shared->host_fences = fences;
    if (!hrr_accesses_collect(call, work))
        return false;
    if (is_signal || (finished && work != finished))
        shared->signalled = work->number;
    return true;
}

bool hrr_queued_drain(struct hrr_replay_call *call, enum hrr_gpu_state *state)
{
    struct hrr_shared *shared = shared_of(call);

    *state = HRR_GPU_IDLE;
    shared->extensible = NULL;
    shared->is_polled = false;
    if (!shared->unfinished)
        return true;
    int mode = call->replay->operations->is_capturing ? hrr_capture_relax() : HRR_CAPTURE_RELAXED;
    *state = await_gpu(call);
    struct hrr_work *finished = NULL;
    bool ok = take_finished(call, &finished);
    hrr_capture_restore(mode);

    ok = ok && attribute(call, finished);
    for (struct hrr_work *next; finished; finished = next) {
        next = finished->next;
        ok = ok && hrr_accesses_recall(call, finished) && await_program(call, finished);
    }
    if (!shared->unfinished)
        *state = HRR_GPU_IDLE;
    if (!ok || *state == HRR_GPU_IDLE)
        return ok;
    shared->is_polled = !shared->softgpu;
    if (shared->softgpu)
        shared->softgpu->settle();
    return hrr_accesses_collect_polls(call, shared->unfinished);
}

bool hrr_queued_awaits_cpu(const struct hrr_replay_call *call)
{
    const struct hrr_shared *shared = shared_of(call);

    for (const struct hrr_work *work = shared->unfinished; work; work = work->next) {
        if (hrr_clock_covers(&call->operation->order.follows, work->item.ticket) &&
            (shared->is_polled || work->waits_for_value))
            return true;
    }
    return false;
}

struct hrr_work *hrr_queued_take(struct hrr_shared *shared, bool any)
{
    return hrr_backlog_take(&shared->finished,
                            any ? NULL : &shared->replay->operations->model.streams);
}

void hrr_queued_forget_markers(struct hrr_shared *shared)
{
    for (struct hrr_work *work = shared->unfinished; work; work = work->next)
        keep_marker(shared, work);
    for (struct hrr_map_entry *spare = NULL; (spare = hrr_map_next(&shared->spare_markers, spare));)
        HRR_HIP(hipEventDestroy, spare->pointer);
    hrr_map_free(&shared->spare_markers);
}
