/* The hardware registers, of which MODE is the one that changes what other instructions do. */
#include "softgpu/isa/bit_math.h"
#include "softgpu/isa/wave.h"

enum hardware_register {
    REGISTER_MODE = 1,
    REGISTER_HARDWARE_ID = 4,
    REGISTER_MEMORY_BASES = 15,
    REGISTER_XCC_ID = 20,
    /* RDNA's. */
    REGISTER_SCRATCH_LOW = 20,
    REGISTER_SCRATCH_HIGH = 21,
    REGISTER_HARDWARE_ID_1 = 23,
    REGISTER_SCHEDULING_MODE = 26,
    REGISTER_CYCLES = 29,
    REGISTER_CYCLES_HIGH = 30,
};

enum {
    MODE_SKIPS_VECTORS = 1 << 28,
    SHORT_CYCLE_COUNTER_BITS = 20,
};

static uint32_t immediate(const struct hrr_isa_instruction *instruction)
{
    return (uint32_t)instruction->sources[1].value;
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

/* Returns false if we lack it. Every wave reports a slot in compute unit 0. */
static bool read_register(struct hrr_isa_wave *wave, enum hardware_register id, uint32_t *value)
{
    unsigned generation = wave->architecture->generation;

    if (id == REGISTER_MODE)
        *value = wave->mode;
    else if (id == (generation == 9 ? REGISTER_HARDWARE_ID : REGISTER_HARDWARE_ID_1))
        *value = wave->index;
    else if (id == REGISTER_MEMORY_BASES && generation < 12)
        *value = HRR_ISA_SHARED_APERTURE >> 48 << 16 | HRR_ISA_PRIVATE_APERTURE >> 48;
    else if (id == REGISTER_XCC_ID && generation == 9)
        *value = 0;
    else if (id == REGISTER_CYCLES && generation > 9)
        *value = (uint32_t)(hrr_isa_ticks(wave, HRR_ISA_SHADER_CLOCK_MHZ) &
                            hrr_isa_low_bits(generation < 12 ? SHORT_CYCLE_COUNTER_BITS : 32));
    else if (id == REGISTER_CYCLES_HIGH && generation == 12)
        *value = (uint32_t)(hrr_isa_ticks(wave, HRR_ISA_SHADER_CLOCK_MHZ) >> 32);
    else
        return false;
    return true;
}

static void get_register(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct register_field field = register_field(instruction);
    uint32_t value;

    if (read_register(wave, field.id, &value))
        hrr_isa_write_scalar(wave, &instruction->destination, (value & field.mask) >> field.offset);
    else
        hrr_isa_refuse(wave, instruction);
}

/* Each wave's scratch is its own wherever the kernel says that it is, and nothing is scheduled. */
static bool has_no_effect(const struct hrr_isa_wave *wave, enum hardware_register id)
{
    if (wave->architecture->generation == 10)
        return id == REGISTER_SCRATCH_LOW || id == REGISTER_SCRATCH_HIGH;
    return wave->architecture->generation == 12 && id == REGISTER_SCHEDULING_MODE;
}

static void set_register(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct register_field field = register_field(instruction);
    uint32_t value = (uint32_t)hrr_isa_read_scalar(wave, &instruction->sources[0]) << field.offset;
    uint32_t lacked =
        MODE_SKIPS_VECTORS | (wave->architecture->generation > 9 ? HRR_ISA_MODE_INDEXING : 0);

    if (field.id == REGISTER_MODE && !(value & field.mask & lacked))
        wave->mode = (wave->mode & ~field.mask) | (value & field.mask);
    else if (!has_no_effect(wave, field.id))
        hrr_isa_refuse(wave, instruction);
}

/* The variant is where the field's four bits start. */
static void set_mode_field(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    unsigned shift = instruction->meaning->variant;

    wave->mode = (wave->mode & ~(0xfU << shift)) | (immediate(instruction) & 0xf) << shift;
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

const struct hrr_isa_meaning hrr_isa_hardware_register_meanings[] = {
    {"s_getreg_b32", {U32, NONE, U16}, get_register},
    {"s_setreg_b32", {NONE, U32, U16}, set_register},
    {"s_setreg_imm32_b32", {NONE, U32, U16}, set_register, LITERAL_B},
    {"s_set_gpr_idx_on", {NONE, U32, U16}, start_indexing},
    {"s_set_gpr_idx_idx", {NONE, U32}, set_index},
    {"s_set_gpr_idx_off", {NONE}, stop_indexing},
    {"s_set_gpr_idx_mode", {NONE}, choose_indexed},
    {"s_round_mode", {NONE}, set_mode_field, .variant = 0},
    {"s_denorm_mode", {NONE}, set_mode_field, .variant = 4},
    {0},
};
