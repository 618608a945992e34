/* The local data share, and the barrier between workgroups that its encoding also carries. */
#include "softgpu/isa/transfer.h"
#include "softgpu/isa/vector.h"

HRR_ISA_WIDE static void find_addresses(struct hrr_isa_wave *wave,
                                        const struct hrr_isa_instruction *instruction,
                                        uint32_t offset, struct hrr_isa_addresses *addresses)
{
    const struct hrr_isa_operand *address = &instruction->sources[HRR_ISA_ADDRESS];
    const uint32_t *row = hrr_isa_row(wave, address->index);

    addresses->lanes = hrr_isa_exec(wave);
    addresses->has_apertures = true;
    if (address->kind == HRR_ISA_VGPR) {
        FOR_EACH_LANE (lane)
            addresses->of[lane] = HRR_ISA_SHARED_APERTURE + (u32)(row[lane] + offset);
        return;
    }
    offset += wave->sgprs[HRR_ISA_M0] & 0xffff;
    FOR_EACH_LANE (lane)
        addresses->of[lane] = HRR_ISA_SHARED_APERTURE + offset + 4 * lane;
}

static void load(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_addresses addresses;

    find_addresses(wave, instruction, (uint32_t)instruction->addressing.offset, &addresses);
    hrr_isa_transfer_load(wave, instruction, &addresses);
}

static void store(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_addresses addresses;

    find_addresses(wave, instruction, (uint32_t)instruction->addressing.offset, &addresses);
    hrr_isa_transfer_store(wave, instruction, &addresses);
}

static void atomic(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_addresses addresses;

    find_addresses(wave, instruction, (uint32_t)instruction->addressing.offset, &addresses);
    hrr_isa_transfer_atomic(wave, instruction, &addresses);
}

/* These opcodes have two offsets of a byte each, which count in steps of `variant` bytes. */
static void find_both_addresses(struct hrr_isa_wave *wave,
                                const struct hrr_isa_instruction *instruction,
                                struct hrr_isa_addresses addresses[2])
{
    for (unsigned i = 0; i < 2; i++) {
        uint32_t steps = hrr_isa_bits((uint32_t)instruction->addressing.offset, 8 * i + 7, 8 * i);

        find_addresses(wave, instruction, steps * instruction->opcode->variant, &addresses[i]);
    }
}

static void load_two(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    unsigned words = instruction->destination.words / 2U;
    struct hrr_isa_addresses addresses[2];

    find_both_addresses(wave, instruction, addresses);
    for (unsigned i = 0; i < 2; i++)
        hrr_isa_load(wave, &addresses[i], 4 * words,
                     hrr_isa_row(wave, instruction->destination.index + i * words));
}

static void store_two(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_operand *data = &instruction->sources[HRR_ISA_DATA];
    struct hrr_isa_addresses addresses[2];

    find_both_addresses(wave, instruction, addresses);
    for (unsigned i = 0; i < 2; i++)
        hrr_isa_store(wave, &addresses[i], 4U * data[i].words, hrr_isa_row(wave, data[i].index));
}

/* The barrier's state has its generation in the high word, and the waves that wait in the low. */
static uint64_t *global_barrier(struct hrr_isa_wave *wave,
                                const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_global_barrier *barrier = wave->workgroup->dispatch->global_barrier;
    uint32_t resource =
        (uint32_t)instruction->addressing.offset + hrr_isa_bits(wave->sgprs[HRR_ISA_M0], 21, 16);

    if (barrier && resource == 0)
        return &barrier->state;
    hrr_isa_refuse(wave, instruction);
    return NULL;
}

static void reset_barrier(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint64_t *state = global_barrier(wave, instruction);

    if (state)
        __atomic_fetch_and(state, ~(uint64_t)UINT32_MAX, __ATOMIC_SEQ_CST);
}

static void join_barrier(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint64_t *state = global_barrier(wave, instruction);
    unsigned lane = hrr_isa_first_lane(hrr_isa_exec(wave));
    uint32_t others = hrr_isa_row(wave, instruction->sources[0].index)[lane];
    uint64_t old;
    uint64_t new;

    if (!state)
        return;
    old = __atomic_load_n(state, __ATOMIC_RELAXED);
    do {
        new = (uint32_t)old < others ? old + 1 : (old | UINT32_MAX) + 1;
    } while (
        !__atomic_compare_exchange_n(state, &old, new, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
    if ((uint32_t)old < others) {
        wave->barrier_generation = (uint32_t)(old >> 32);
        wave->state = HRR_ISA_AT_GLOBAL_BARRIER;
    }
}

/* An atomic's two rows: one that returns nothing, and one, 32 later, that returns the old value. */
/* clang-format off */
#define BOTH_ATOMICS(number, name, suffix, type, second_type, operation)                           \
    {DS + (number), "ds_" name "_" suffix, {NONE, U32, type, second_type}, atomic,                 \
     .variant = (operation)},                                                                      \
    {DS + (number) + 32, "ds_" name "_rtn_" suffix, {type, U32, type, second_type}, atomic,        \
     .variant = (operation)}
/* clang-format on */

/* clang-format off */
const struct hrr_isa_opcode hrr_isa_lds_opcodes[] = {
    {DS + 57, "ds_read_i8", {U32, U32}, load, SIGN_EXTENDS, .variant = 1},
    {DS + 58, "ds_read_u8", {U32, U32}, load, .variant = 1},
    {DS + 59, "ds_read_i16", {U32, U32}, load, SIGN_EXTENDS, .variant = 2},
    {DS + 60, "ds_read_u16", {U32, U32}, load, .variant = 2},
    {DS + 54, "ds_read_b32", {U32, U32}, load, .variant = 4},
    {DS + 118, "ds_read_b64", {U64, U32}, load, .variant = 8},
    {DS + 254, "ds_read_b96", {U96, U32}, load, .variant = 12},
    {DS + 255, "ds_read_b128", {U128, U32}, load, .variant = 16},
    {DS + 86, "ds_read_u8_d16", {U32, U32}, load, LOW_HALF, .variant = 1},
    {DS + 87, "ds_read_u8_d16_hi", {U32, U32}, load, HIGH_HALF, .variant = 1},
    {DS + 88, "ds_read_i8_d16", {U32, U32}, load, SIGN_EXTENDS | LOW_HALF, .variant = 1},
    {DS + 89, "ds_read_i8_d16_hi", {U32, U32}, load, SIGN_EXTENDS | HIGH_HALF, .variant = 1},
    {DS + 90, "ds_read_u16_d16", {U32, U32}, load, LOW_HALF, .variant = 2},
    {DS + 91, "ds_read_u16_d16_hi", {U32, U32}, load, HIGH_HALF, .variant = 2},
    {DS + 182, "ds_read_addtid_b32", {U32}, load, .variant = 4},
    {DS + 55, "ds_read2_b32", {U64, U32}, load_two, .variant = 4},
    {DS + 56, "ds_read2st64_b32", {U64, U32}, load_two, .variant = 64 * 4},
    {DS + 119, "ds_read2_b64", {U128, U32}, load_two, .variant = 8},
    {DS + 120, "ds_read2st64_b64", {U128, U32}, load_two, .variant = 64 * 8},

    {DS + 30, "ds_write_b8", {NONE, U32, U32}, store, .variant = 1},
    {DS + 31, "ds_write_b16", {NONE, U32, U32}, store, .variant = 2},
    {DS + 13, "ds_write_b32", {NONE, U32, U32}, store, .variant = 4},
    {DS + 77, "ds_write_b64", {NONE, U32, U64}, store, .variant = 8},
    {DS + 222, "ds_write_b96", {NONE, U32, U96}, store, .variant = 12},
    {DS + 223, "ds_write_b128", {NONE, U32, U128}, store, .variant = 16},
    {DS + 84, "ds_write_b8_d16_hi", {NONE, U32, U32}, store, HIGH_HALF, .variant = 1},
    {DS + 85, "ds_write_b16_d16_hi", {NONE, U32, U32}, store, HIGH_HALF, .variant = 2},
    {DS + 29, "ds_write_addtid_b32", {NONE, NONE, U32}, store, .variant = 4},
    {DS + 14, "ds_write2_b32", {NONE, U32, U32, U32}, store_two, .variant = 4},
    {DS + 15, "ds_write2st64_b32", {NONE, U32, U32, U32}, store_two, .variant = 64 * 4},
    {DS + 78, "ds_write2_b64", {NONE, U32, U64, U64}, store_two, .variant = 8},
    {DS + 79, "ds_write2st64_b64", {NONE, U32, U64, U64}, store_two, .variant = 64 * 8},

    BOTH_ATOMICS(0, "add", "u32", U32, NONE, ATOMIC_ADD),
    BOTH_ATOMICS(1, "sub", "u32", U32, NONE, ATOMIC_SUBTRACT),
    BOTH_ATOMICS(2, "rsub", "u32", U32, NONE, ATOMIC_SUBTRACT_FROM),
    BOTH_ATOMICS(3, "inc", "u32", U32, NONE, ATOMIC_INCREMENT),
    BOTH_ATOMICS(4, "dec", "u32", U32, NONE, ATOMIC_DECREMENT),
    BOTH_ATOMICS(5, "min", "i32", U32, NONE, ATOMIC_MIN_SIGNED),
    BOTH_ATOMICS(6, "max", "i32", U32, NONE, ATOMIC_MAX_SIGNED),
    BOTH_ATOMICS(7, "min", "u32", U32, NONE, ATOMIC_MIN_UNSIGNED),
    BOTH_ATOMICS(8, "max", "u32", U32, NONE, ATOMIC_MAX_UNSIGNED),
    BOTH_ATOMICS(9, "and", "b32", U32, NONE, ATOMIC_AND),
    BOTH_ATOMICS(10, "or", "b32", U32, NONE, ATOMIC_OR),
    BOTH_ATOMICS(11, "xor", "b32", U32, NONE, ATOMIC_XOR),
    BOTH_ATOMICS(12, "mskor", "b32", U32, U32, ATOMIC_MASK_OR),
    BOTH_ATOMICS(16, "cmpst", "b32", U32, U32, ATOMIC_COMPARE_STORE),
    BOTH_ATOMICS(17, "cmpst", "f32", U32, U32, ATOMIC_COMPARE_STORE_FLOAT),
    BOTH_ATOMICS(18, "min", "f32", U32, NONE, ATOMIC_MIN_FLOAT),
    BOTH_ATOMICS(19, "max", "f32", U32, NONE, ATOMIC_MAX_FLOAT),
    BOTH_ATOMICS(21, "add", "f32", U32, NONE, ATOMIC_ADD_FLOAT),
    BOTH_ATOMICS(64, "add", "u64", U64, NONE, ATOMIC_ADD),
    BOTH_ATOMICS(65, "sub", "u64", U64, NONE, ATOMIC_SUBTRACT),
    BOTH_ATOMICS(66, "rsub", "u64", U64, NONE, ATOMIC_SUBTRACT_FROM),
    BOTH_ATOMICS(67, "inc", "u64", U64, NONE, ATOMIC_INCREMENT),
    BOTH_ATOMICS(68, "dec", "u64", U64, NONE, ATOMIC_DECREMENT),
    BOTH_ATOMICS(69, "min", "i64", U64, NONE, ATOMIC_MIN_SIGNED),
    BOTH_ATOMICS(70, "max", "i64", U64, NONE, ATOMIC_MAX_SIGNED),
    BOTH_ATOMICS(71, "min", "u64", U64, NONE, ATOMIC_MIN_UNSIGNED),
    BOTH_ATOMICS(72, "max", "u64", U64, NONE, ATOMIC_MAX_UNSIGNED),
    BOTH_ATOMICS(73, "and", "b64", U64, NONE, ATOMIC_AND),
    BOTH_ATOMICS(74, "or", "b64", U64, NONE, ATOMIC_OR),
    BOTH_ATOMICS(75, "xor", "b64", U64, NONE, ATOMIC_XOR),
    BOTH_ATOMICS(76, "mskor", "b64", U64, U64, ATOMIC_MASK_OR),
    BOTH_ATOMICS(80, "cmpst", "b64", U64, U64, ATOMIC_COMPARE_STORE),
    BOTH_ATOMICS(81, "cmpst", "f64", U64, U64, ATOMIC_COMPARE_STORE_FLOAT),
    BOTH_ATOMICS(82, "min", "f64", U64, NONE, ATOMIC_MIN_FLOAT),
    BOTH_ATOMICS(83, "max", "f64", U64, NONE, ATOMIC_MAX_FLOAT),
    BOTH_ATOMICS(92, "add", "f64", U64, NONE, ATOMIC_ADD_FLOAT),
    {DS + 45, "ds_wrxchg_rtn_b32", {U32, U32, U32}, atomic, .variant = ATOMIC_SWAP},
    {DS + 109, "ds_wrxchg_rtn_b64", {U64, U32, U64}, atomic, .variant = ATOMIC_SWAP},
    {DS + 52, "ds_wrap_rtn_b32", {U32, U32, U32, U32}, atomic, .variant = ATOMIC_WRAP},
    {DS + 23, "ds_pk_add_f16", {NONE, U32, U32}, atomic, GFX942_ONLY, .variant = ATOMIC_ADD_HALVES},
    {DS + 24, "ds_pk_add_bf16", {NONE, U32, U32}, atomic, GFX942_ONLY,
     .variant = ATOMIC_ADD_BFLOATS},
    {DS + 183, "ds_pk_add_rtn_f16", {U32, U32, U32}, atomic, GFX942_ONLY,
     .variant = ATOMIC_ADD_HALVES},
    {DS + 184, "ds_pk_add_rtn_bf16", {U32, U32, U32}, atomic, GFX942_ONLY,
     .variant = ATOMIC_ADD_BFLOATS},

    {DS + 20, "ds_nop", {NONE}, hrr_isa_ignore},
    {DS + 153, "ds_gws_init", {NONE, U32}, reset_barrier},
    {DS + 157, "ds_gws_barrier", {NONE, U32}, join_barrier},
    {0},
};
/* clang-format on */
