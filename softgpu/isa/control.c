/* Branches, calls, barriers and messages. */
#include "softgpu/isa/wave.h"

enum branch_condition {
    ALWAYS,
    IF_SCC_CLEAR,
    IF_SCC_SET,
    IF_VCC_ZERO,
    IF_VCC_NONZERO,
    IF_EXEC_ZERO,
    IF_EXEC_NONZERO,
};

enum {
    MESSAGE_INTERRUPT = 1,
    MESSAGE_FREE_VGPRS = 3,
    MESSAGE_GET_REAL_TIME = 131,
    DEBUG_TRAP = 3,
};

#define WORKGROUP_BARRIER UINT32_MAX

static uint32_t immediate(const struct hrr_isa_instruction *instruction)
{
    return (uint32_t)instruction->sources[1].value;
}

static bool holds(const struct hrr_isa_wave *wave, enum branch_condition condition)
{
    switch (condition) {
    case IF_SCC_CLEAR:
        return !wave->scc;
    case IF_SCC_SET:
        return wave->scc;
    case IF_VCC_ZERO:
        return hrr_isa_mask(wave, HRR_ISA_VCC) == 0;
    case IF_VCC_NONZERO:
        return hrr_isa_mask(wave, HRR_ISA_VCC) != 0;
    case IF_EXEC_ZERO:
        return hrr_isa_exec(wave) == 0;
    case IF_EXEC_NONZERO:
        return hrr_isa_exec(wave) != 0;
    default:
        return true;
    }
}

static void branch(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    if (holds(wave, instruction->meaning->variant))
        wave->pc += 4 * (uint64_t)(int32_t)immediate(instruction);
}

static void get_pc(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    hrr_isa_write_scalar(wave, &instruction->destination, wave->pc);
}

static void call(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    get_pc(wave, instruction);
    branch(wave, instruction);
}

static void jump(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint64_t target = hrr_isa_read_scalar(wave, &instruction->sources[0]);

    get_pc(wave, instruction);
    wave->pc = target;
}

static void enter_state(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    wave->state = instruction->meaning->variant;
}

static void meet(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    (void)instruction;
    wave->barrier = HRR_ISA_ARRIVED;
    wave->state = HRR_ISA_AT_BARRIER;
}

static void arrive(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    if (hrr_isa_read_scalar(wave, &instruction->sources[0]) == WORKGROUP_BARRIER)
        wave->barrier = HRR_ISA_ARRIVED;
    else
        hrr_isa_refuse(wave, instruction);
}

/* SCC tells whether this wave is the first. */
static void arrive_and_ask(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    wave->scc = true;
    for (uint32_t i = 0; i < wave->workgroup->wave_count; i++)
        wave->scc &= wave->workgroup->waves[i]->barrier != HRR_ISA_ARRIVED;
    arrive(wave, instruction);
}

static void wait_for_others(struct hrr_isa_wave *wave,
                            const struct hrr_isa_instruction *instruction)
{
    if (immediate(instruction) != WORKGROUP_BARRIER)
        hrr_isa_refuse(wave, instruction);
    else if (wave->barrier == HRR_ISA_RELEASED)
        wave->barrier = HRR_ISA_NOT_ARRIVED;
    else
        wave->state = HRR_ISA_AT_BARRIER;
}

/* With no debugger attached, the debug trap does nothing. */
static void trap(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    if (immediate(instruction) != DEBUG_TRAP)
        hrr_isa_wave_fault(wave, HRR_ISA_FAULT_TRAP, hrr_isa_first_lane(hrr_isa_exec(wave)));
}

/* Only a debugger could make a halted wave go on. Compilers halt one that has trapped. */
static void halt(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    if (immediate(instruction) & 1)
        hrr_isa_wave_fault(wave, HRR_ISA_FAULT_TRAP, hrr_isa_first_lane(hrr_isa_exec(wave)));
}

static void send_message(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_device *device = &wave->workgroup->dispatch->device;

    if (wave->architecture->generation >= 11 && immediate(instruction) == MESSAGE_FREE_VGPRS)
        return;
    wave->awaits_runtime = true;
    if (hrr_isa_bits(immediate(instruction), 3, 0) != MESSAGE_INTERRUPT)
        hrr_isa_refuse(wave, instruction);
    else if (device->interrupt)
        device->interrupt(device->context);
}

static void ask(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    if (instruction->sources[0].value == MESSAGE_GET_REAL_TIME)
        hrr_isa_write_scalar(wave, &instruction->destination,
                             hrr_isa_ticks(wave, HRR_ISA_WALL_CLOCK_MHZ));
    else
        hrr_isa_refuse(wave, instruction);
}

const struct hrr_isa_meaning hrr_isa_control_meanings[] = {
    {"s_branch", {NONE}, branch, .variant = ALWAYS},
    {"s_cbranch_scc0", {NONE}, branch, .variant = IF_SCC_CLEAR},
    {"s_cbranch_scc1", {NONE}, branch, .variant = IF_SCC_SET},
    {"s_cbranch_vccz", {NONE}, branch, .variant = IF_VCC_ZERO},
    {"s_cbranch_vccnz", {NONE}, branch, .variant = IF_VCC_NONZERO},
    {"s_cbranch_execz", {NONE}, branch, .variant = IF_EXEC_ZERO},
    {"s_cbranch_execnz", {NONE}, branch, .variant = IF_EXEC_NONZERO},
    {"s_call_b64", {U64, NONE, I32}, call, .variant = ALWAYS},
    {"s_getpc_b64", {U64}, get_pc},
    {"s_setpc_b64", {NONE, U64}, jump},
    {"s_swappc_b64", {U64, U64}, jump},

    {"s_endpgm", {NONE}, enter_state, .variant = HRR_ISA_ENDED},
    {"s_barrier", {NONE}, meet},
    {"s_barrier_signal", {NONE, I32}, arrive},
    {"s_barrier_signal_isfirst", {NONE, I32}, arrive_and_ask},
    {"s_barrier_wait", {NONE}, wait_for_others},
    {"s_sleep", {NONE}, enter_state, .variant = HRR_ISA_SLEEPING},
    {"s_sleep_var", {NONE, U32}, enter_state, .variant = HRR_ISA_SLEEPING},
    {"s_sendmsg", {NONE}, send_message},
    {"s_sendmsg_rtn_b32", {U32, U16}, ask},
    {"s_sendmsg_rtn_b64", {U64, U16}, ask},
    {"s_trap", {NONE}, trap},
    {"s_sethalt", {NONE}, halt},

    /* Each instruction is complete before the next starts, and nothing is timed or traced. */
    {"s_nop", {NONE}, hrr_isa_ignore},
    {"s_wakeup", {NONE}, hrr_isa_ignore},
    {"s_waitcnt", {NONE}, hrr_isa_ignore},
    {"s_setprio", {NONE}, hrr_isa_ignore},
    {"s_icache_inv", {NONE}, hrr_isa_ignore},
    {"s_incperflevel", {NONE}, hrr_isa_ignore},
    {"s_decperflevel", {NONE}, hrr_isa_ignore},
    {"s_ttracedata", {NONE}, hrr_isa_ignore},
    {"s_ttracedata_imm", {NONE}, hrr_isa_ignore},
    {"s_version", {NONE}, hrr_isa_ignore},
    {"s_clause", {NONE}, hrr_isa_ignore},
    {"s_delay_alu", {NONE}, hrr_isa_ignore},
    {"s_inst_prefetch", {NONE}, hrr_isa_ignore},
    {"s_wait_idle", {NONE}, hrr_isa_ignore},
    {"s_wait_event", {NONE}, hrr_isa_ignore},
    {"s_waitcnt_depctr", {NONE}, hrr_isa_ignore},
    {"s_waitcnt_vscnt", {NONE}, hrr_isa_ignore},
    {"s_waitcnt_vmcnt", {NONE}, hrr_isa_ignore},
    {"s_waitcnt_expcnt", {NONE}, hrr_isa_ignore},
    {"s_waitcnt_lgkmcnt", {NONE}, hrr_isa_ignore},
    {"s_wait_loadcnt", {NONE}, hrr_isa_ignore},
    {"s_wait_storecnt", {NONE}, hrr_isa_ignore},
    {"s_wait_samplecnt", {NONE}, hrr_isa_ignore},
    {"s_wait_bvhcnt", {NONE}, hrr_isa_ignore},
    {"s_wait_expcnt", {NONE}, hrr_isa_ignore},
    {"s_wait_dscnt", {NONE}, hrr_isa_ignore},
    {"s_wait_kmcnt", {NONE}, hrr_isa_ignore},
    {"s_wait_loadcnt_dscnt", {NONE}, hrr_isa_ignore},
    {"s_wait_storecnt_dscnt", {NONE}, hrr_isa_ignore},
    {0},
};
