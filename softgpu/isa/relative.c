/* Moves whose registers are counted from M0. */
#include "softgpu/isa/vector.h"

/* The bits of a variant. */
enum {
    SOURCE_MOVES = 1,
    DESTINATION_MOVES = 2,
    BOTH_MOVE = SOURCE_MOVES | DESTINATION_MOVES,
    APART = 4, /* each has a field of M0 to itself */
};

/* Returns false after refusing an operand that would leave its registers. */
static bool move_operands(struct hrr_isa_wave *wave, struct hrr_isa_instruction *instruction)
{
    uint32_t variant = instruction->meaning->variant;
    uint32_t m0 = wave->sgprs[HRR_ISA_M0];

    if ((variant & SOURCE_MOVES &&
         !hrr_isa_operand_move(&instruction->sources[0],
                               variant & APART ? hrr_isa_bits(m0, 9, 0) : m0)) ||
        (variant & DESTINATION_MOVES &&
         !hrr_isa_operand_move(&instruction->destination,
                               variant & APART ? hrr_isa_bits(m0, 25, 16) : m0))) {
        hrr_isa_refuse(wave, instruction);
        return false;
    }
    return true;
}

static void move_scalar(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_instruction moved = *instruction;

    if (move_operands(wave, &moved))
        hrr_isa_write_scalar(wave, &moved.destination,
                             hrr_isa_read_scalar(wave, &moved.sources[0]));
}

static void move_vector(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_instruction moved = *instruction;

    if (move_operands(wave, &moved))
        hrr_isa_run_vector(wave, &moved);
}

LANEWISE(copy, u32, u32, a)

const struct hrr_isa_meaning hrr_isa_relative_meanings[] = {
    {"s_movrels_b32", {U32, U32}, move_scalar, .variant = SOURCE_MOVES},
    {"s_movrels_b64", {U64, U64}, move_scalar, .variant = SOURCE_MOVES},
    {"s_movreld_b32", {U32, U32}, move_scalar, .variant = DESTINATION_MOVES},
    {"s_movreld_b64", {U64, U64}, move_scalar, .variant = DESTINATION_MOVES},
    {"s_movrelsd_2_b32", {U32, U32}, move_scalar, .variant = BOTH_MOVE | APART},
    {"v_movrels_b32", {U32, U32}, move_vector, .variant = SOURCE_MOVES, .lanes = copy},
    {"v_movreld_b32", {U32, U32}, move_vector, .variant = DESTINATION_MOVES, .lanes = copy},
    {"v_movrelsd_b32", {U32, U32}, move_vector, .variant = BOTH_MOVE, .lanes = copy},
    {"v_movrelsd_2_b32", {U32, U32}, move_vector, .variant = BOTH_MOVE | APART, .lanes = copy},
    {0},
};
