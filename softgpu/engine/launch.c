/*
 * Each thread that runs a launch takes workgroups in order. Most finish within one slice. The
 * others are parked, and get a slice in each round, so one that spins cannot starve the rest.
 */
#include "softgpu/engine/launch.h"

#include "softgpu/config.h"
#include "softgpu/engine/crew.h"
#include "softgpu/engine/events.h"
#include "softgpu/engine/fault.h"
#include "softgpu/engine/thread.h"
#include "softgpu/memory/addresses.h"
#include "softgpu/memory/shortcut.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/queue.h>

#define SLICE 50000

/* Waking the crew costs more than a launch this short. */
#define SOLO_NS 100000

/* However few compute units there are, this many waves may be unfinished at once. */
#define LEAST_RESIDENT_WAVES 1024

#define IDLE_ROUNDS_BEFORE_SLEEP 32
#define IDLE_SLEEP_US 50
#define MOST_SPARES 64

struct launch {
    struct hrr_launch_site *site;
    const struct hrr_kernel *kernel;
    struct hrr_isa_dispatch dispatch;
    uint32_t groups[3];
    uint64_t group_count;
    uint64_t most_parked;
    _Atomic uint64_t parked_count;
    _Atomic uint64_t next_group;
    struct hrr_offer offer;
};

struct group {
    struct hrr_isa_workgroup *state;
    uint32_t id[3];
    STAILQ_ENTRY(group) link;
};

STAILQ_HEAD(group_list, group);

/* One thread's share of a launch. */
struct runner {
    struct launch *launch;
    struct hrr_isa_dispatch dispatch;
    struct hrr_view view;
    struct group_list parked;
    size_t parked_count;
    struct group *spare;
    bool was_busy;       /* in this round, some workgroup did more than wait */
    uint64_t offer_time; /* when to call the crew */
};

static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static struct group_list spares = STAILQ_HEAD_INITIALIZER(spares);
static size_t spare_count;

static struct group *take_first(struct group_list *list)
{
    struct group *group = STAILQ_FIRST(list);

    if (group)
        STAILQ_REMOVE_HEAD(list, link);
    return group;
}

static struct group *obtain_group(struct hrr_error *error)
{
    pthread_mutex_lock(&spare_lock);
    struct group *group = take_first(&spares);
    spare_count -= group != NULL;
    pthread_mutex_unlock(&spare_lock);
    if (group)
        return group;
    group = malloc(sizeof(*group));
    if (!group) {
        hrr_fail_memory(error);
        return NULL;
    }
    group->state = hrr_isa_workgroup_create(error);
    if (group->state)
        return group;
    free(group);
    return NULL;
}

static void recycle_group(struct group *group)
{
    pthread_mutex_lock(&spare_lock);
    bool is_kept = spare_count < MOST_SPARES;
    if (is_kept) {
        STAILQ_INSERT_HEAD(&spares, group, link);
        spare_count++;
    }
    pthread_mutex_unlock(&spare_lock);
    if (is_kept)
        return;
    hrr_isa_workgroup_destroy(group->state);
    free(group);
}

static bool resolve(void *view, uint64_t address, enum hrr_isa_access access,
                    struct hrr_isa_window *window)
{
    return hrr_view_resolve(view, address, access, window);
}

static void interrupt(void *view)
{
    (void)view;
    hrr_events_interrupt();
}

static bool has_unstarted(const struct launch *launch)
{
    return launch->next_group < launch->group_count;
}

static void offer_when_due(struct runner *runner)
{
    if (runner->offer_time == HRR_NEVER || !has_unstarted(runner->launch) ||
        hrr_now() < runner->offer_time)
        return;
    runner->offer_time = HRR_NEVER;
    hrr_crew_offer(&runner->launch->offer);
}

/* Returns whether the workgroup has finished. */
static bool run_slice(struct runner *runner, struct group *group)
{
    struct hrr_isa_fault fault;

    hrr_view_yield(&runner->view);
    enum hrr_isa_status status = hrr_isa_workgroup_run(group->state, SLICE, &fault);
    if (status == HRR_ISA_FAULTED) {
        hrr_view_close(&runner->view);
        hrr_fault_in_kernel(runner->launch->kernel, group->id, &fault, &runner->view.refusal);
    }
    runner->was_busy |= status != HRR_ISA_WAITING;
    offer_when_due(runner);
    return status == HRR_ISA_DONE;
}

/* Starts the next workgroup in `runner->spare`, if there is one. */
static bool start_next(struct runner *runner)
{
    struct launch *launch = runner->launch;
    uint64_t index = launch->next_group++;
    struct hrr_error error;

    if (index >= launch->group_count)
        return false;
    if (!runner->spare)
        runner->spare = obtain_group(&error);

    struct group *group = runner->spare;
    if (group) {
        group->id[0] = (uint32_t)(index % launch->groups[0]);
        group->id[1] = (uint32_t)(index / launch->groups[0] % launch->groups[1]);
        group->id[2] = (uint32_t)(index / launch->groups[0] / launch->groups[1]);
    }
    if (!group || !hrr_isa_workgroup_start(group->state, &runner->dispatch, group->id, &error)) {
        hrr_view_close(&runner->view);
        hrr_fault_in_packet(launch->kernel, "the kernel cannot start: %s", error.message);
    }
    return true;
}

static bool may_start(const struct runner *runner)
{
    const struct launch *launch = runner->launch;

    return !launch->site->is_closing &&
           (runner->parked_count == 0 || launch->parked_count < launch->most_parked);
}

/* Runs new workgroups until `quota` of them have been parked. */
static void run_new(struct runner *runner, size_t quota)
{
    while (quota > 0 && may_start(runner) && start_next(runner)) {
        if (run_slice(runner, runner->spare))
            continue;
        STAILQ_INSERT_TAIL(&runner->parked, runner->spare, link);
        runner->spare = NULL;
        runner->parked_count++;
        runner->launch->parked_count++;
        quota--;
    }
}

/* Returns how many finished. */
static size_t run_parked(struct runner *runner)
{
    size_t finished = 0;

    for (size_t i = 0; i < runner->parked_count; i++) {
        struct group *group = take_first(&runner->parked);

        if (runner->launch->site->is_closing || run_slice(runner, group)) {
            recycle_group(group);
            finished++;
        } else {
            STAILQ_INSERT_TAIL(&runner->parked, group, link);
        }
    }
    runner->parked_count -= finished;
    runner->launch->parked_count -= finished;
    return finished;
}

static void open_view(struct runner *runner)
{
    const struct launch *launch = runner->launch;

    hrr_view_open(&runner->view,
                  launch->kernel->is_runtimes ? HRR_VIEWER_RUNTIME_KERNEL : HRR_VIEWER_KERNEL,
                  launch->site->gpu);
}

static void rest(struct runner *runner, unsigned idle_rounds)
{
    hrr_view_close(&runner->view);
    if (idle_rounds < IDLE_ROUNDS_BEFORE_SLEEP)
        sched_yield();
    else
        hrr_sleep_us(IDLE_SLEEP_US);
    open_view(runner);
}

static void run_share(struct launch *launch, uint64_t offer_time)
{
    struct runner runner = {
        .launch = launch, .dispatch = launch->dispatch, .offer_time = offer_time};
    unsigned idle_rounds = 0;

    runner.dispatch.device = (struct hrr_isa_device){resolve, interrupt, &runner.view};
    runner.view.kernarg_address = launch->dispatch.kernarg_address;
    STAILQ_INIT(&runner.parked);
    open_view(&runner);
    run_new(&runner, 1);
    while (runner.parked_count > 0) {
        runner.was_busy = false;
        size_t finished = run_parked(&runner);

        /* If none finished, they may all wait for later ones, so their number doubles. */
        if (finished == 0 || runner.parked_count == 0)
            run_new(&runner, hrr_greater(runner.parked_count, 1));
        idle_rounds = runner.was_busy ? 0 : idle_rounds + 1;
        if (idle_rounds > 0)
            rest(&runner, idle_rounds);
    }
    hrr_view_close(&runner.view);
    if (runner.spare)
        recycle_group(runner.spare);
}

static void help(void *launch)
{
    run_share(launch, HRR_NEVER);
}

static void count_groups(struct launch *launch)
{
    const struct hrr_isa_processor *arch = hrr_softgpu.arch;
    const struct hrr_isa_dispatch *dispatch = &launch->dispatch;
    uint64_t group_size = 1;

    launch->group_count = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t side = dispatch->workgroup_size[axis];

        if (side == 0)
            hrr_fault_in_packet(launch->kernel, "a launch with an empty workgroup");
        launch->groups[axis] = (uint32_t)(((uint64_t)dispatch->grid_size[axis] + side - 1) / side);
        if (__builtin_mul_overflow(launch->group_count, launch->groups[axis], &launch->group_count))
            hrr_fault_in_packet(launch->kernel, "a launch with more than 2^64 workgroups");
        group_size *= side;
    }

    uint64_t waves = hrr_greater((uint64_t)hrr_softgpu.compute_units * arch->units_per_group *
                                     arch->simds_per_unit * arch->waves_per_simd,
                                 LEAST_RESIDENT_WAVES);
    launch->most_parked = waves / (hrr_round_up(group_size, HRR_ISA_LANES) / HRR_ISA_LANES);
}

static void interpret(struct hrr_launch_site *site, const struct hrr_kernel *kernel,
                      const hsa_kernel_dispatch_packet_t *packet)
{
    struct launch launch = {
        .site = site,
        .kernel = kernel,
        .dispatch =
            {
                .program = kernel->code->program,
                .kernel_object = packet->kernel_object,
                .grid_size = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z},
                .workgroup_size = {packet->workgroup_size_x, packet->workgroup_size_y,
                                   packet->workgroup_size_z},
                .group_segment_size = packet->group_segment_size,
                .private_segment_size = packet->private_segment_size,
                .kernarg_address = (uintptr_t)packet->kernarg_address,
                .packet_address = (uintptr_t)packet,
                .queue_address = (uintptr_t)site->queue,
                .dispatch_id = site->queue->read_dispatch_id,
                .sram_ecc = hrr_softgpu.sramecc,
                .global_barrier = &site->global_barrier,
            },
        .offer = {.help = help, .context = &launch},
    };

    count_groups(&launch);
    if (hrr_softgpu.is_ordered || launch.group_count == 1) {
        run_share(&launch, HRR_NEVER);
        return;
    }
    run_share(&launch, hrr_now() + SOLO_NS);
    hrr_crew_withdraw(&launch.offer);
}

void hrr_launch_execute(struct hrr_launch_site *site, const hsa_kernel_dispatch_packet_t *packet)
{
    const struct hrr_kernel *kernel = hrr_code_acquire_kernel(packet->kernel_object);

    if (!kernel)
        hrr_fault_in_packet(NULL, "a launch of 0x%" PRIx64 ", where no kernel is loaded",
                            packet->kernel_object);
    if (!kernel->shortcut || !hrr_shortcut_run(kernel->shortcut, site->gpu, packet))
        interpret(site, kernel, packet);
    hrr_code_release(kernel->code);
}
