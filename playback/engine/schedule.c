#include "playback/engine/schedule.h"

#include "common/clock.h"
#include "common/map.h"
#include "playback/engine/apis.h"
#include "playback/engine/hip.h"
#include "playback/engine/lane.h"
#include "playback/engine/phases.h"
#include "playback/engine/routine.h"
#include "playback/engine/tool.h"
#include "playback/engine/values/repeat.h"
#include "playback/ranks.h"

#include <errno.h>
#include <hrr/archive.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define LONGEST_BUSY_CALL (2 * HRR_NS_PER_SECOND)
#define PAUSE_US 50

struct hrr_queued_call {
    struct hrr_call *call;
    struct hrr_queued_call *next;
};

struct hrr_schedule {
    struct hrr_replay *replay;
    const struct hrr_process_info *info;
    struct hrr_reader *reader;
    const struct hrr_call *next; /* read, and not yet taken by a lane */
    bool read_all;
    bool has_paused;
    struct hrr_map lanes;  /* by recorded thread */
    struct hrr_lane *open; /* in the order of their returns */
    bool slot_taken[HRR_PROGRESS_THREADS];
    sem_t over;
};

static void *run_lane(void *context);

static void fail(struct hrr_schedule *schedule, const struct hrr_error *error)
{
    hrr_report_note(schedule->replay->report, HRR_SECTION_ERROR, "%s", error->message);
}

static bool is_local(const struct hrr_call *call)
{
    return call->entry_order == 0;
}

static struct hrr_activity *take_slot(struct hrr_schedule *schedule)
{
    size_t slot = 0;

    while (slot + 1 < HRR_PROGRESS_THREADS && schedule->slot_taken[slot])
        slot++;
    schedule->slot_taken[slot] = true;
    return &schedule->replay->progress->threads[slot];
}

static struct hrr_lane *start_lane(struct hrr_schedule *schedule, uint32_t thread,
                                   struct hrr_error *error)
{
    struct hrr_lane *lane = malloc(sizeof *lane);
    pthread_t started;

    if (!lane || !hrr_map_put(&schedule->lanes, thread, lane)) {
        free(lane);
        hrr_fail_memory(error);
        return NULL;
    }
    *lane = (struct hrr_lane){
        .schedule = schedule, .thread = thread, .caller.id = thread, .queue_end = &lane->queue};
    lane->activity = take_slot(schedule);
    /* A checkpoint does not repeat the calls that failed. */
    lane->last_error_differs = hrr_value_find(&schedule->info->notes, "checkpoint") != NULL;
    sem_init(&lane->turn, 0, 0);
    errno = pthread_create(&started, NULL, run_lane, lane);
    if (errno != 0) {
        hrr_fail_errno(error, "cannot start a thread for recorded thread %u", thread);
        return NULL;
    }
    pthread_detach(started);
    return lane;
}

static bool queue_next(struct hrr_lane *lane, struct hrr_error *error)
{
    struct hrr_queued_call *queued = calloc(1, sizeof *queued);

    if (!queued)
        return hrr_fail_memory(error);
    *lane->queue_end = queued;
    lane->queue_end = &queued->next;
    lane->schedule->next = NULL;
    queued->call = hrr_reader_keep(lane->schedule->reader, error);
    return queued->call != NULL;
}

/* Sets `*lane` to that of the next entry, or to NULL at the end of the recording. */
static bool find_next_entry(struct hrr_schedule *schedule, struct hrr_lane **lane,
                            struct hrr_error *error)
{
    for (;;) {
        if (!schedule->next && !schedule->read_all &&
            !hrr_reader_next(schedule->reader, &schedule->next, error))
            return false;
        schedule->read_all = !schedule->next;
        *lane = NULL;
        if (schedule->read_all)
            return true;
        if (schedule->replay->apis[schedule->next->api_index].number < 0)
            return hrr_fail(error, HRR_ERROR_INVALID, "the archive changed during the replay");
        *lane = hrr_map_get(&schedule->lanes, schedule->next->thread);
        if (!*lane)
            *lane = start_lane(schedule, schedule->next->thread, error);
        if (!*lane)
            return false;
        /* A local call has no place in the order, so it must not hold up the entries behind it. */
        if (!(*lane)->open || !is_local(schedule->next))
            return true;
        if (!queue_next(*lane, error))
            return false;
    }
}

static void tell_ranks(struct hrr_schedule *schedule, uint64_t elapsed_ns)
{
    if (schedule->replay->ranks)
        hrr_ranks_advance(schedule->replay->ranks, elapsed_ns == HRR_RANKS_NEVER
                                                       ? HRR_RANKS_NEVER
                                                       : schedule->info->start_ns + elapsed_ns);
}

static bool is_pause_due(const struct hrr_schedule *schedule)
{
    uint64_t index = schedule->replay->pause_at;

    return index && !schedule->has_paused && schedule->next->index >= index;
}

/* The lane whose entry or return comes next, or NULL if replay is over. */
static struct hrr_lane *choose_lane(struct hrr_schedule *schedule)
{
    struct hrr_lane *returning = schedule->open;
    struct hrr_lane *entering = NULL;
    struct hrr_error error;

    if (hrr_report_stopped(schedule->replay->report))
        return NULL;
    if (!find_next_entry(schedule, &entering, &error)) {
        fail(schedule, &error);
        return NULL;
    }
    if (!returning)
        return entering;
    if (entering && !entering->open && schedule->next->entry_order <= returning->return_order &&
        (!is_pause_due(schedule) || returning->return_order == UINT64_MAX))
        return entering;
    /* A program that exited did not wait for its calls in flight, and they may never return. */
    if (!entering && returning->return_order == UINT64_MAX && schedule->info->complete)
        schedule->replay->progress->stage = HRR_STAGE_DRAINING;
    tell_ranks(schedule, returning->return_ns);
    return returning;
}

/* `lane` is the caller's own, or NULL if it will take no more turns. */
static void pass_turn(struct hrr_schedule *schedule, struct hrr_lane *lane)
{
    struct hrr_lane *chosen = choose_lane(schedule);

    if (lane && chosen == lane)
        return;
    if (lane)
        lane->has_turn = false;
    sem_post(chosen ? &chosen->turn : &schedule->over);
}

static void open_lane(struct hrr_lane *lane)
{
    struct hrr_lane **link = &lane->schedule->open;

    while (*link && (*link)->return_order <= lane->return_order)
        link = &(*link)->next_open;
    lane->next_open = *link;
    lane->open = true;
    *link = lane;
}

/*
 * A call on the null stream looks at every other stream, and HIP may crash if one of those is
 * destroyed meanwhile. The recorded run got through, so a destruction lets the other threads leave
 * their calls first, and keeps the turn. One that takes long is by then only waiting for the GPU.
 */
static void await_other_calls(struct hrr_lane *lane)
{
    uint64_t deadline = hrr_now() + LONGEST_BUSY_CALL;

    hrr_lane_await_return(lane);
    for (struct hrr_lane *other = lane->schedule->open; other; other = other->next_open) {
        while (other != lane && other->is_worth_awaiting && hrr_now() < deadline)
            usleep(PAUSE_US);
        other->is_worth_awaiting = false;
    }
}

/*
 * An executable graph has streams of its own. If it has yet to hear of its last launch's end, HIP
 * destroys them later on another thread, beside whatever is called then.
 */
static void await_last_launch(const struct hrr_memory_check *softgpu)
{
    if (!softgpu)
        return;
    softgpu->settle();
    softgpu->drain_handlers();
}

static void prepare_destruction(struct hrr_lane *lane, unsigned effect)
{
    if (effect == HRR_EFFECT_DESTROY_EXEC)
        await_last_launch(lane->schedule->replay->softgpu);
    if (effect == HRR_EFFECT_DESTROY_EXEC || effect == HRR_EFFECT_DESTROY_STREAM)
        await_other_calls(lane);
}

static void replay_call(struct hrr_lane *lane, const struct hrr_call *recorded, bool overlapped)
{
    struct hrr_schedule *schedule = lane->schedule;
    struct hrr_replay_call call;

    lane->return_order = recorded->returned ? recorded->return_order : UINT64_MAX;
    lane->return_ns =
        recorded->returned ? recorded->entry_ns + recorded->duration_ns : HRR_RANKS_NEVER;
    if (schedule->replay->ranks && !is_local(recorded)) {
        tell_ranks(schedule, recorded->entry_ns);
        hrr_ranks_await(schedule->replay->ranks);
    }
    hrr_phase_rebuild(&call, schedule->replay, lane, recorded);
    bool is_made_first = overlapped && call.keeps_turn;
    if (is_made_first)
        hrr_phase_invoke(&call);
    if (overlapped) {
        lane->is_worth_awaiting = !is_made_first;
        open_lane(lane);
        pass_turn(schedule, lane);
    } else if (!is_local(recorded)) {
        tell_ranks(schedule, lane->return_ns);
    }
    if (call.function->effect && recorded->returned)
        prepare_destruction(lane, call.function->effect);
    if (!is_made_first)
        hrr_phase_invoke(&call);
    if (overlapped) {
        hrr_lane_await_return(lane);
        schedule->open = lane->next_open;
        lane->open = false;
    }
    hrr_phase_compare(&call);
}

/* Returns whether the last of them ended its thread, or `ended` if there were none. */
static bool replay_queue(struct hrr_lane *lane, bool ended)
{
    while (lane->queue && !hrr_report_stopped(lane->schedule->replay->report)) {
        struct hrr_queued_call *queued = lane->queue;

        replay_call(lane, queued->call, false);
        ended = queued->call->ends_thread;
        lane->queue = queued->next;
        free(queued->call);
        free(queued);
    }
    lane->queue_end = &lane->queue;
    return ended;
}

static bool is_overlapped(const struct hrr_call *call)
{
    return !is_local(call) && !(call->returned && call->return_order == call->entry_order + 1);
}

/*
 * Makes the routine calls that come next, and returns whether there were any. While no other thread
 * is inside a call, the lane's next one needs no passing of the turn.
 */
static bool replay_routine_calls(struct hrr_lane *lane)
{
    struct hrr_schedule *schedule = lane->schedule;
    const struct hrr_call *next = schedule->next;
    struct hrr_repeat *repeat;
    struct hrr_error error;
    bool any = false;

    while (next && next->thread == lane->thread && !next->ends_thread && !is_overlapped(next) &&
           (repeat = hrr_routine_find(schedule->replay, lane, next))) {
        any = true;
        schedule->next = NULL;
        if (!hrr_routine_make(repeat, next)) {
            struct hrr_replay_call call = repeat->call;

            hrr_phase_compare(&call);
            break;
        }
        if (schedule->open || hrr_report_stopped(schedule->replay->report))
            break;
        if (!hrr_reader_next(schedule->reader, &schedule->next, &error))
            fail(schedule, &error);
        next = schedule->next;
    }
    return any;
}

/* Returns whether the recorded thread has ended. */
static bool replay_next(struct hrr_lane *lane)
{
    struct hrr_schedule *schedule = lane->schedule;
    const struct hrr_call *next = schedule->next;
    bool ended = next->ends_thread;
    struct hrr_error error;
    struct hrr_call *copy;

    if (replay_routine_calls(lane))
        return false;
    if (is_pause_due(schedule)) {
        schedule->has_paused = true;
        hrr_tools_notify(HRR_ON_PAUSE, (struct hrr_event){.replay = schedule->replay});
    }
    schedule->next = NULL;
    if (!is_overlapped(next)) {
        replay_call(lane, next, false);
        return ended;
    }
    copy = hrr_reader_keep(schedule->reader, &error);
    if (!copy) {
        fail(schedule, &error);
        return false;
    }
    replay_call(lane, copy, true);
    free(copy);
    return replay_queue(lane, ended);
}

static void *run_lane(void *context)
{
    struct hrr_lane *lane = context;
    struct hrr_schedule *schedule = lane->schedule;

    hrr_lane_await_turn(lane);
    /* A thread's destructors, and a forked child, start with the device that was chosen before. */
    if (schedule->next->device > 0)
        HRR_HIP(hipSetDevice, schedule->next->device);
    while (!replay_next(lane)) {
        pass_turn(schedule, lane);
        hrr_lane_await_turn(lane);
    }
    hrr_map_remove(&schedule->lanes, lane->thread);
    schedule->slot_taken[lane->activity - schedule->replay->progress->threads] = false;
    hrr_arena_free(&lane->scratch);
    hrr_repeat_table_free(lane->repeats);
    hrr_buffer_free(&lane->legacy_arguments);
    sem_destroy(&lane->turn);
    free(lane);
    pass_turn(schedule, NULL);
    return NULL;
}

void hrr_schedule_run(struct hrr_replay *replay)
{
    /* Lanes outlive this function: one may be inside a call that will never return. */
    static struct hrr_schedule schedule;
    struct hrr_error error;

    schedule.replay = replay;
    schedule.info = hrr_process_info(replay->process);
    schedule.reader = hrr_reader_open(replay->process, &error);
    if (!schedule.reader) {
        fail(&schedule, &error);
        return;
    }
    sem_init(&schedule.over, 0, 0);
    pass_turn(&schedule, NULL);
    hrr_semaphore_await(&schedule.over);
}
