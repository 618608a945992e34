/* The loop that runs a workgroup: its waves take turns, and meet at barriers. */
#include "softgpu/isa/access.h"
#include "softgpu/isa/program.h"

#include "softgpu/isa/monitor.h"
#include <stdio.h>
#include <xmmintrin.h>

/* A turn ends at the first jump after this many instructions. One that spins must give way. */
#define TURN 4096

/* Round to nearest, keep subnormals, raise nothing. The program's threads may have other ideas. */
#define DEFAULT_MXCSR 0x1f80

static void blame(struct hrr_isa_fault *fault, const struct hrr_isa_instruction *instruction,
                  uint64_t pc)
{
    fault->pc = pc;
    if (instruction->name)
        snprintf(fault->instruction, sizeof fault->instruction, "%s", instruction->name);
    else
        snprintf(fault->instruction, sizeof fault->instruction, "0x%08x", instruction->first_word);
}

/* Returns NULL after a fault. */
HRR_ISA_INLINE struct hrr_isa_step *fetch(struct hrr_isa_wave *wave)
{
    struct hrr_isa_program *program = wave->workgroup->dispatch->program;
    uint64_t offset = wave->pc - program->address;
    struct hrr_isa_step *step;

    if (offset % 4 != 0 || offset / 4 >= program->size / 4) {
        hrr_isa_wave_fault(wave, HRR_ISA_FAULT_JUMP, hrr_isa_first_lane(hrr_isa_exec(wave)))
            ->address = wave->pc;
        return NULL;
    }
    step = atomic_load_explicit(hrr_isa_program_slot(program, offset / 4, wave->size),
                                memory_order_acquire);
    if (!step)
        step = hrr_isa_program_decode(program, offset / 4, wave->size);
    if (!step)
        hrr_isa_wave_fault(wave, HRR_ISA_FAULT_NO_MEMORY, hrr_isa_first_lane(hrr_isa_exec(wave)));
    return step;
}

/* The step to run after `step`. Returns NULL if the wave cannot go on. */
static struct hrr_isa_step *follow(struct hrr_isa_wave *wave, struct hrr_isa_step *step)
{
    struct hrr_isa_step *next = NULL;

    if (wave->state == HRR_ISA_RUNNING)
        next = fetch(wave);
    if (wave->state == HRR_ISA_STOPPED)
        blame(wave->workgroup->fault, &step->instruction, step->pc);
    else if (next && wave->pc == step->end)
        atomic_store_explicit(&step->next, next, memory_order_release);
    return next;
}

static void run_observed(struct hrr_isa_wave *wave, const struct hrr_isa_step *step)
{
    const struct hrr_isa_workgroup *workgroup = wave->workgroup;

    if (workgroup->trace)
        workgroup->trace(step->pc);
    if (workgroup->monitor)
        workgroup->monitor->step(wave, &step->instruction, step->pc);
    else
        step->instruction.run(wave, &step->instruction);
}

/* Returns how many steps ran. */
HRR_ISA_INLINE uint32_t run_steps(struct hrr_isa_wave *wave, bool is_observed)
{
    uint32_t count = 0;

    for (struct hrr_isa_step *step = fetch(wave), *next; step; step = next) {
        count++;
        wave->pc = step->end;
        if (is_observed)
            run_observed(wave, step);
        else
            step->instruction.run(wave, &step->instruction);
        next = atomic_load_explicit(&step->next, memory_order_acquire);
        if (__builtin_expect(next && wave->pc == step->end && wave->state == HRR_ISA_RUNNING, true))
            continue;
        next = follow(wave, step);
        if (count >= TURN && wave->pc != step->end)
            break;
    }
    return count;
}

static uint32_t take_turn(struct hrr_isa_wave *wave)
{
    if (wave->workgroup->monitor || wave->workgroup->trace)
        return run_steps(wave, true);
    return run_steps(wave, false);
}

static void wake(struct hrr_isa_wave *wave)
{
    const struct hrr_isa_global_barrier *barrier = wave->workgroup->dispatch->global_barrier;

    if (wave->state == HRR_ISA_SLEEPING ||
        (wave->state == HRR_ISA_AT_GLOBAL_BARRIER &&
         __atomic_load_n(&barrier->state, __ATOMIC_ACQUIRE) >> 32 != wave->barrier_generation))
        wave->state = HRR_ISA_RUNNING;
}

/* Returns false unless every wave has arrived or ended. */
static bool release_barrier(struct hrr_isa_workgroup *workgroup)
{
    for (uint32_t i = 0; i < workgroup->wave_count; i++) {
        const struct hrr_isa_wave *wave = workgroup->waves[i];

        if (wave->state != HRR_ISA_ENDED && wave->barrier != HRR_ISA_ARRIVED)
            return false;
    }
    for (uint32_t i = 0; i < workgroup->wave_count; i++) {
        struct hrr_isa_wave *wave = workgroup->waves[i];

        wave->barrier = wave->state == HRR_ISA_AT_BARRIER ? HRR_ISA_NOT_ARRIVED : HRR_ISA_RELEASED;
        if (wave->state == HRR_ISA_AT_BARRIER)
            wave->state = HRR_ISA_RUNNING;
    }
    return true;
}

/* After each wave has had its turn. HRR_ISA_PREEMPTED means that there is more to run now. */
static enum hrr_isa_status end_round(struct hrr_isa_workgroup *workgroup)
{
    uint32_t in_state[HRR_ISA_STOPPED + 1] = {0};

    for (uint32_t i = 0; i < workgroup->wave_count; i++)
        in_state[workgroup->waves[i]->state]++;
    if (in_state[HRR_ISA_ENDED] == workgroup->wave_count)
        return HRR_ISA_DONE;
    if (release_barrier(workgroup) || in_state[HRR_ISA_RUNNING])
        return HRR_ISA_PREEMPTED;
    return HRR_ISA_WAITING;
}

static enum hrr_isa_status run_waves(struct hrr_isa_workgroup *workgroup, uint32_t slice)
{
    enum hrr_isa_status status = HRR_ISA_PREEMPTED;
    uint64_t count = 0;

    do {
        struct hrr_isa_wave *wave =
            workgroup->waves[workgroup->dispatch->reverses_waves
                                 ? workgroup->wave_count - 1 - workgroup->next_wave
                                 : workgroup->next_wave];

        wake(wave);
        if (wave->state == HRR_ISA_RUNNING) {
            count += take_turn(wave);
            if (workgroup->conduct.is_watched)
                hrr_isa_poll_after_turn(wave);
        }
        if (wave->state == HRR_ISA_STOPPED)
            return HRR_ISA_FAULTED;
        if (++workgroup->next_wave == workgroup->wave_count) {
            workgroup->next_wave = 0;
            status = end_round(workgroup);
        }
    } while (status == HRR_ISA_PREEMPTED && count < slice);
    return status;
}

static bool preload_arguments(struct hrr_isa_workgroup *workgroup)
{
    uint64_t address = workgroup->dispatch->kernarg_address + workgroup->preload.offset;

    for (uint32_t i = 0; workgroup->preload.words && i < workgroup->wave_count; i++) {
        struct hrr_isa_wave *wave = workgroup->waves[i];

        if (!hrr_isa_load_scalar(wave, address, &wave->sgprs[workgroup->preload.first_sgpr],
                                 4 * workgroup->preload.words))
            return false;
    }
    workgroup->preload.words = 0;
    return true;
}

enum hrr_isa_status hrr_isa_workgroup_run(struct hrr_isa_workgroup *workgroup, uint32_t slice,
                                          struct hrr_isa_fault *fault)
{
    unsigned callers_mxcsr = _mm_getcsr();
    enum hrr_isa_status status;

    workgroup->fault = fault;
    hrr_isa_forget_windows(workgroup);
    if (!preload_arguments(workgroup))
        return HRR_ISA_FAULTED;
    _mm_setcsr(DEFAULT_MXCSR);
    status = run_waves(workgroup, slice);
    _mm_setcsr(callers_mxcsr);
    return status;
}
