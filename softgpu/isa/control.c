/* Branches, calls, barriers, messages and the hardware registers. */
#include "softgpu/isa/bit_math.h"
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

enum hardware_register {
    REGISTER_MODE = 1,
    REGISTER_HARDWARE_ID = 4,
    REGISTER_MEMORY_BASES = 15,
    REGISTER_XCC_ID = 20,
};

enum {
    MESSAGE_INTERRUPT = 1,
    DEBUG_TRAP = 3,
    MODE_SKIPS_VECTORS = 1 << 28,
};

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
        return hrr_isa_pair(wave, HRR_ISA_VCC) == 0;
    case IF_VCC_NONZERO:
        return hrr_isa_pair(wave, HRR_ISA_VCC) != 0;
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
    if (holds(wave, instruction->opcode->variant))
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
    wave->state = instruction->opcode->variant;
}

/* With no debugger attached, the debug trap does nothing. */
static void trap(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    if (immediate(instruction) != DEBUG_TRAP)
        hrr_isa_wave_fault(wave, HRR_ISA_FAULT_TRAP, hrr_isa_first_lane(hrr_isa_exec(wave)));
}

static void send_message(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_device *device = &wave->workgroup->dispatch->device;

    wave->awaits_runtime = true;
    if (hrr_isa_bits(immediate(instruction), 3, 0) != MESSAGE_INTERRUPT)
        hrr_isa_refuse(wave, instruction);
    else if (device->interrupt)
        device->interrupt(device->context);
}

struct register_field {
    enum hardware_register id;
    unsigned offset;
    uint32_t mask;
};

static struct register_field register_field(const struct hrr_isa_instruction *instruction)
{
    uint32_t bits = immediate(instruction);
    unsigned offset = hrr_isa_bits(bits, 10, 6);

    return (struct register_field){
        .id = hrr_isa_bits(bits, 5, 0),
        .offset = offset,
        .mask = (uint32_t)(hrr_isa_low_bits(hrr_isa_bits(bits, 15, 11) + 1) << offset)};
}

static void get_register(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct register_field field = register_field(instruction);
    uint32_t value;

    switch (field.id) {
    case REGISTER_MODE:
        value = wave->mode;
        break;
    case REGISTER_HARDWARE_ID: /* its slot in the one compute unit that every wave reports */
        value = wave->index;
        break;
    case REGISTER_MEMORY_BASES:
        value = HRR_ISA_SHARED_APERTURE >> 48 << 16 | HRR_ISA_PRIVATE_APERTURE >> 48;
        break;
    case REGISTER_XCC_ID:
        value = 0;
        break;
    default:
        hrr_isa_refuse(wave, instruction);
        return;
    }
    hrr_isa_write_scalar(wave, &instruction->destination, (value & field.mask) >> field.offset);
}

static void set_register(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct register_field field = register_field(instruction);
    uint32_t value = (uint32_t)hrr_isa_read_scalar(wave, &instruction->sources[0]) << field.offset;

    if (field.id != REGISTER_MODE || value & field.mask & MODE_SKIPS_VECTORS)
        hrr_isa_refuse(wave, instruction);
    else
        wave->mode = (wave->mode & ~field.mask) | (value & field.mask);
}

static void set_index(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t index = (uint32_t)hrr_isa_read_scalar(wave, &instruction->sources[0]);

    wave->sgprs[HRR_ISA_M0] = (wave->sgprs[HRR_ISA_M0] & ~0xffU) | (index & 0xff);
}

static void choose_indexed(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t operands = immediate(instruction) & 0xf;

    wave->sgprs[HRR_ISA_M0] = (wave->sgprs[HRR_ISA_M0] & ~0xf000U) | operands << 12;
}

static void start_indexing(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    set_index(wave, instruction);
    choose_indexed(wave, instruction);
    wave->mode |= HRR_ISA_MODE_INDEXING;
}

static void stop_indexing(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    (void)instruction;
    wave->mode &= ~(uint32_t)HRR_ISA_MODE_INDEXING;
}

const struct hrr_isa_opcode hrr_isa_control_opcodes[] = {
    {SOPP + 2, "s_branch", {NONE}, branch, .variant = ALWAYS},
    {SOPP + 4, "s_cbranch_scc0", {NONE}, branch, .variant = IF_SCC_CLEAR},
    {SOPP + 5, "s_cbranch_scc1", {NONE}, branch, .variant = IF_SCC_SET},
    {SOPP + 6, "s_cbranch_vccz", {NONE}, branch, .variant = IF_VCC_ZERO},
    {SOPP + 7, "s_cbranch_vccnz", {NONE}, branch, .variant = IF_VCC_NONZERO},
    {SOPP + 8, "s_cbranch_execz", {NONE}, branch, .variant = IF_EXEC_ZERO},
    {SOPP + 9, "s_cbranch_execnz", {NONE}, branch, .variant = IF_EXEC_NONZERO},
    {SOPK + 21, "s_call_b64", {U64, NONE, I32}, call, .variant = ALWAYS},
    {SOP1 + 28, "s_getpc_b64", {U64}, get_pc},
    {SOP1 + 29, "s_setpc_b64", {NONE, U64}, jump},
    {SOP1 + 30, "s_swappc_b64", {U64, U64}, jump},

    {SOPP + 1, "s_endpgm", {NONE}, enter_state, .variant = HRR_ISA_ENDED},
    {SOPP + 10, "s_barrier", {NONE}, enter_state, .variant = HRR_ISA_AT_BARRIER},
    {SOPP + 14, "s_sleep", {NONE}, enter_state, .variant = HRR_ISA_SLEEPING},
    {SOPP + 16, "s_sendmsg", {NONE}, send_message},
    {SOPP + 18, "s_trap", {NONE}, trap},

    {SOPK + 17, "s_getreg_b32", {U32, NONE, U16}, get_register},
    {SOPK + 18, "s_setreg_b32", {NONE, U32, U16}, set_register},
    {SOPK + 20, "s_setreg_imm32_b32", {NONE, U32, U16}, set_register, LITERAL_B},
    {SOPC + 17, "s_set_gpr_idx_on", {NONE, U32, U16}, start_indexing},
    {SOP1 + 50, "s_set_gpr_idx_idx", {NONE, U32}, set_index},
    {SOPP + 28, "s_set_gpr_idx_off", {NONE}, stop_indexing},
    {SOPP + 29, "s_set_gpr_idx_mode", {NONE}, choose_indexed},

    /* Each instruction is complete before the next starts, and nothing is timed or traced. */
    {SOPP + 0, "s_nop", {NONE}, hrr_isa_ignore},
    {SOPP + 3, "s_wakeup", {NONE}, hrr_isa_ignore},
    {SOPP + 12, "s_waitcnt", {NONE}, hrr_isa_ignore},
    {SOPP + 15, "s_setprio", {NONE}, hrr_isa_ignore},
    {SOPP + 19, "s_icache_inv", {NONE}, hrr_isa_ignore},
    {SOPP + 20, "s_incperflevel", {NONE}, hrr_isa_ignore},
    {SOPP + 21, "s_decperflevel", {NONE}, hrr_isa_ignore},
    {SOPP + 22, "s_ttracedata", {NONE}, hrr_isa_ignore},
    {0},
};
