#include "softgpu/engine/rounds.h"

#include "softgpu/config.h"
#include "softgpu/engine/crew.h"
#include "softgpu/engine/group.h"
#include "softgpu/engine/thread.h"
#include "softgpu/memory/track.h"

#include "softgpu/check/monitor.h"
#include "softgpu/check/whereabouts.h"
#include <sched.h>

#define SLICE 50000
#define SLICES_IN_SHARE 16

/* A stalled launch only goes round, and a survey must wait for the end of a round. */
#define STALLED_SLICE 2000

/* It must not depend on the number of cores, or results would. */
#define FIRST_ROOM HRR_SPARE_GROUPS

/* Waking the crew costs more than work this short. */
#define SOLO_NS 100000

#define IDLE_ROUNDS_BEFORE_SLEEP 32
#define IDLE_SLEEP_US 50

#define NO_FAILURE UINT64_MAX

struct rounds {
    const struct hrr_grid *launch;
    struct hrr_offer offer;
    uint64_t number;
    uint64_t room; /* for residents */
    unsigned idle_rounds;
    bool is_stalled; /* it said so, and has read nothing new since */

    pthread_mutex_t lock;        /* of the rest, while the crew helps */
    struct hrr_groups residents; /* in the order of starting */
    uint64_t resident_count;
    uint64_t started_count;
    struct hrr_group *next_resident; /* to be given its share, and how many are left from it on */
    uint64_t residents_left;
    uint64_t failed_position;
    struct hrr_grid_failure *failure;
};

/* One thread's part in half a round. */
struct runner {
    struct rounds *rounds;
    struct hrr_view view;
    struct hrr_group *spare;
    uint64_t offer_time; /* when to call the crew */
};

static bool resolve(void *view, uint64_t address, enum hrr_isa_access access,
                    struct hrr_isa_window *window)
{
    return hrr_view_resolve(view, address, access, window);
}

static void begin_running(struct runner *runner, struct rounds *rounds, uint64_t offer_time)
{
    const struct hrr_grid *launch = rounds->launch;

    *runner = (struct runner){.rounds = rounds, .offer_time = offer_time};
    runner->view.kernarg_address = launch->dispatch.kernarg_address;
    hrr_view_open(&runner->view, launch->viewer, launch->site->gpu);
}

static void end_running(struct runner *runner)
{
    hrr_view_close(&runner->view);
    if (runner->spare)
        hrr_group_recycle(runner->spare);
}

static bool is_stopped(const struct rounds *rounds)
{
    return rounds->failed_position != NO_FAILURE || rounds->launch->site->is_closing;
}

static bool has_unstarted(const struct rounds *rounds)
{
    return rounds->started_count < rounds->launch->group_count;
}

static void fail(struct rounds *rounds, uint64_t position, const struct hrr_grid_failure *failure)
{
    pthread_mutex_lock(&rounds->lock);
    if (position < rounds->failed_position) {
        rounds->failed_position = position;
        *rounds->failure = *failure;
    }
    pthread_mutex_unlock(&rounds->lock);
}

static void run_slice(struct runner *runner, struct hrr_group *group, bool is_apart)
{
    const struct hrr_grid *launch = runner->rounds->launch;
    uint32_t slice = runner->rounds->is_stalled ? STALLED_SLICE : SLICE;
    struct hrr_isa_fault fault;

    hrr_view_yield(&runner->view);
    group->dispatch.device.context = &runner->view;
    hrr_isa_workgroup_keep_apart(group->state, is_apart);
    group->status = hrr_whereabouts_run(group->state, slice, &fault, launch->kernel, group->id);

    struct hrr_isa_contacts contacts = hrr_isa_workgroup_take_contacts(group->state);
    group->is_in_contact = contacts.has_any;
    if (contacts.has_news)
        runner->rounds->is_stalled = false;
    if (launch->tally)
        hrr_tally_contacts(launch->tally, &contacts);
    if (contacts.has_ended_wait || (group->status == HRR_ISA_DONE && group->survey))
        hrr_survey_note_progress();
    if (group->status == HRR_ISA_FAULTED)
        fail(runner->rounds, group->position,
             &(struct hrr_grid_failure){.workgroup = {group->id[0], group->id[1], group->id[2]},
                                        .has_started = true,
                                        .fault = fault,
                                        .refusal = runner->view.refusal});
}

/* Shuffles only among workgroups that are resident together, as later ones may wait for earlier. */
static uint64_t index_at(const struct hrr_grid *launch, uint64_t position)
{
    const uint64_t stride = 29;
    uint32_t shuffle = launch->shuffle;

    if (shuffle == 0)
        return position;

    uint64_t first = hrr_round_down(position, FIRST_ROOM);
    uint64_t count = hrr_lesser(FIRST_ROOM, launch->group_count - first);
    uint64_t place = shuffle % 2 ? count - 1 - (position - first) : position - first;
    return first + (place + shuffle / 2 * stride) % count;
}

static void start(struct rounds *rounds, struct hrr_group *group)
{
    const struct hrr_grid *launch = rounds->launch;
    uint64_t index = index_at(launch, group->position);
    struct hrr_error error;

    group->id[0] = (uint32_t)(index % launch->groups[0]);
    group->id[1] = (uint32_t)(index / launch->groups[0] % launch->groups[1]);
    group->id[2] = (uint32_t)(index / launch->groups[0] / launch->groups[1]);
    group->dispatch = launch->dispatch;
    group->dispatch.device.resolve = resolve;
    group->dispatch.device.note = hrr_track_note;
    if (!hrr_isa_workgroup_start(group->state, &group->dispatch, group->id, &error)) {
        group->status = HRR_ISA_FAULTED;
        fail(rounds, group->position, &(struct hrr_grid_failure){.error = error});
    } else if (launch->checked_as) {
        hrr_monitor_attach(&group->checked, group->state, launch->checked_as, group->id);
    }
}

static void dismiss(struct runner *runner, struct hrr_group *group)
{
    TAILQ_REMOVE(&runner->rounds->residents, group, link);
    runner->rounds->resident_count--;
    if (runner->spare)
        hrr_group_recycle(runner->spare);
    runner->spare = group;
}

static struct hrr_group *take_resident(struct rounds *rounds)
{
    while (rounds->residents_left > 0) {
        struct hrr_group *group = rounds->next_resident;

        rounds->next_resident = TAILQ_NEXT(group, link);
        rounds->residents_left--;
        if (!group->is_in_contact)
            return group;
    }
    return NULL;
}

/*
 * One that is running counts as resident, and whoever finishes it comes back for more. So the
 * same workgroups start in each round, however many threads there are.
 */
static struct hrr_group *admit(struct runner *runner)
{
    struct rounds *rounds = runner->rounds;
    struct hrr_group *group = runner->spare;
    struct hrr_error error;

    if (!has_unstarted(rounds) || rounds->resident_count >= rounds->room)
        return NULL;
    if (!group)
        group = hrr_group_obtain(&error);
    if (!group) {
        rounds->failed_position = rounds->started_count;
        *rounds->failure = (struct hrr_grid_failure){.error = error};
        return NULL;
    }
    runner->spare = NULL;
    group->position = rounds->started_count++;
    group->status = HRR_ISA_PREEMPTED;
    group->survey = 0;
    TAILQ_INSERT_TAIL(&rounds->residents, group, link);
    rounds->resident_count++;
    return group;
}

/* Hands back `last`, and gives the next workgroup that is due its share, or NULL. */
static struct hrr_group *take_next(struct runner *runner, struct hrr_group *last)
{
    struct rounds *rounds = runner->rounds;
    struct hrr_group *resident = NULL;
    struct hrr_group *admitted = NULL;

    pthread_mutex_lock(&rounds->lock);
    if (last && last->status == HRR_ISA_DONE)
        dismiss(runner, last);
    if (!is_stopped(rounds)) {
        resident = take_resident(rounds);
        admitted = resident ? NULL : admit(runner);
    }
    pthread_mutex_unlock(&rounds->lock);
    if (admitted)
        start(rounds, admitted);
    return resident ? resident : admitted;
}

static void run_share(struct runner *runner, struct hrr_group *group)
{
    for (unsigned i = 0; i < SLICES_IN_SHARE && group->status != HRR_ISA_FAULTED; i++) {
        run_slice(runner, group, true);
        if (runner->offer_time != HRR_NEVER && hrr_now() >= runner->offer_time) {
            runner->offer_time = HRR_NEVER;
            hrr_crew_offer(&runner->rounds->offer);
        }
        if (group->status != HRR_ISA_PREEMPTED || group->is_in_contact)
            return;
    }
}

static void run_shares(struct rounds *rounds, uint64_t offer_time)
{
    struct runner runner;

    begin_running(&runner, rounds, offer_time);
    for (struct hrr_group *group = NULL; (group = take_next(&runner, group));)
        run_share(&runner, group);
    end_running(&runner);
}

static void help(void *rounds)
{
    run_shares(rounds, HRR_NEVER);
}

static void run_apart(struct rounds *rounds)
{
    uint64_t unfinished =
        rounds->launch->group_count - rounds->started_count + rounds->resident_count;

    rounds->next_resident = TAILQ_FIRST(&rounds->residents);
    rounds->residents_left = rounds->resident_count;
    if (hrr_softgpu.is_ordered || rounds->launch->shuffle || unfinished == 1) {
        run_shares(rounds, HRR_NEVER);
        return;
    }
    run_shares(rounds, hrr_now() + SOLO_NS);
    hrr_crew_withdraw(&rounds->offer);
}

/* Shuffled ones go to and fro, or a chain of waits would take a round for each link. */
static void run_in_turn(struct rounds *rounds)
{
    bool goes_back = rounds->launch->shuffle && rounds->number % 2;
    struct hrr_group *next =
        goes_back ? TAILQ_LAST(&rounds->residents, hrr_groups) : TAILQ_FIRST(&rounds->residents);
    struct runner runner;

    begin_running(&runner, rounds, HRR_NEVER);
    while (next && !is_stopped(rounds)) {
        struct hrr_group *group = next;

        next = goes_back ? TAILQ_PREV(group, hrr_groups, link) : TAILQ_NEXT(group, link);
        if (group->is_in_contact)
            run_slice(&runner, group, false);
        if (group->status == HRR_ISA_DONE)
            dismiss(&runner, group);
    }
    end_running(&runner);
}

static void answer_survey(struct rounds *rounds, uint64_t survey)
{
    struct hrr_isa_waiting all = {.is_waiting = true, .is_blocked = true, .is_repeated = true};

    for (struct hrr_group *group = TAILQ_FIRST(&rounds->residents); group;
         group = TAILQ_NEXT(group, link)) {
        struct hrr_isa_waiting waiting = {0};

        if (group->survey == survey)
            waiting = hrr_isa_workgroup_waiting(group->state);
        else
            hrr_isa_workgroup_watch(group->state);
        group->survey = survey;
        all.is_waiting &= waiting.is_waiting;
        all.has_poller |= waiting.has_poller;
        all.is_blocked &= waiting.is_blocked;
        all.is_repeated &= waiting.is_repeated;
    }
    if (has_unstarted(rounds) && rounds->resident_count < rounds->launch->most_resident)
        return;
    if (!all.is_waiting || !(all.has_poller || all.is_blocked))
        return;
    rounds->is_stalled = all.is_repeated && all.has_poller;
    hrr_survey_answer(&rounds->launch->site->engine, survey,
                      all.is_repeated ? HRR_GPU_STALLED : HRR_GPU_POLLING);
}

static void rest_if_idle(struct rounds *rounds)
{
    for (struct hrr_group *group = TAILQ_FIRST(&rounds->residents); group;
         group = TAILQ_NEXT(group, link)) {
        if (group->status != HRR_ISA_WAITING) {
            rounds->idle_rounds = 0;
            return;
        }
    }
    if (++rounds->idle_rounds < IDLE_ROUNDS_BEFORE_SLEEP)
        sched_yield();
    else
        hrr_sleep_us(IDLE_SLEEP_US);
}

static void run_round(struct rounds *rounds)
{
    const struct hrr_grid *launch = rounds->launch;
    uint64_t finished_before = rounds->started_count - rounds->resident_count;

    run_apart(rounds);
    if (rounds->resident_count == 0)
        return;
    run_in_turn(rounds);
    rounds->number++;
    if (rounds->started_count - rounds->resident_count > finished_before) {
        rounds->idle_rounds = 0;
        return;
    }

    /* None has finished, so they may all wait for later ones. */
    rounds->room = hrr_lesser(2 * rounds->room, hrr_greater(launch->most_resident, FIRST_ROOM));
    uint64_t survey = hrr_survey_number();
    if (survey && survey != launch->site->engine.answered_survey && !is_stopped(rounds))
        answer_survey(rounds, survey);
    else
        rest_if_idle(rounds);
}

bool hrr_rounds_run(const struct hrr_grid *launch, struct hrr_grid_failure *failure)
{
    struct rounds rounds = {
        .launch = launch,
        .offer = {.help = help, .context = &rounds},
        .room = FIRST_ROOM,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .residents = TAILQ_HEAD_INITIALIZER(rounds.residents),
        .failed_position = NO_FAILURE,
        .failure = failure,
    };

    while (!is_stopped(&rounds) && (has_unstarted(&rounds) || rounds.resident_count > 0))
        run_round(&rounds);
    for (struct hrr_group *group = TAILQ_FIRST(&rounds.residents), *next; group; group = next) {
        next = TAILQ_NEXT(group, link);
        hrr_group_recycle(group);
    }
    return rounds.failed_position == NO_FAILURE;
}
