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
        FOR_EACH_LANE (lane, wave->size)
            addresses->of[lane] = HRR_ISA_SHARED_APERTURE + (u32)(row[lane] + offset);
        return;
    }
    offset += hrr_isa_lds_base(wave);
    FOR_EACH_LANE (lane, wave->size)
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

/* Each 16 lanes read four rows of 16 halves, and each lane then takes a column. */
static void load_transposed(struct hrr_isa_wave *wave,
                            const struct hrr_isa_instruction *instruction)
{
    uint32_t *columns = hrr_isa_row(wave, instruction->destination.index);
    struct hrr_isa_addresses addresses;
    struct hrr_isa_rows rows;

    find_addresses(wave, instruction, (uint32_t)instruction->addressing.offset, &addresses);
    if (addresses.lanes != wave->all_lanes) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    if (!hrr_isa_load(wave, &addresses, 8, rows.words))
        return;
    for (unsigned lane = 0; lane < wave->size; lane++) {
        uint64_t column = 0;

        for (unsigned row = 0; row < 4; row++) {
            unsigned reader = lane / 16 * 16 + 4 * row + lane % 16 / 4;

            column |= (get_u64(rows.words, reader) >> lane % 4 * 16 & 0xffff) << 16 * row;
        }
        put_u64(columns, lane, column);
    }
}

/* These instructions have two offsets of a byte each, which count in steps of `variant` bytes. */
static void find_both_addresses(struct hrr_isa_wave *wave,
                                const struct hrr_isa_instruction *instruction,
                                struct hrr_isa_addresses addresses[2])
{
    for (unsigned i = 0; i < 2; i++) {
        uint32_t steps = hrr_isa_bits((uint32_t)instruction->addressing.offset, 8 * i + 7, 8 * i);

        find_addresses(wave, instruction, steps * instruction->meaning->variant, &addresses[i]);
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

/* An atomic's two rows: one that returns nothing, and one that returns the old value. */
/* clang-format off */
#define BOTH_ATOMICS(name, suffix, type, second_type, operation)                                   \
    {"ds_" name "_" suffix, {NONE, U32, type, second_type}, atomic, .variant = (operation)},       \
    {"ds_" name "_rtn_" suffix, {type, U32, type, second_type}, atomic, .variant = (operation)}

const struct hrr_isa_meaning hrr_isa_lds_meanings[] = {
    {"ds_read_i8", {U32, U32}, load, SIGN_EXTENDS, .variant = 1},
    {"ds_read_u8", {U32, U32}, load, .variant = 1},
    {"ds_read_i16", {U32, U32}, load, SIGN_EXTENDS, .variant = 2},
    {"ds_read_u16", {U32, U32}, load, .variant = 2},
    {"ds_read_b32", {U32, U32}, load, .variant = 4},
    {"ds_read_b64", {U64, U32}, load, .variant = 8},
    {"ds_read_b96", {U96, U32}, load, .variant = 12},
    {"ds_read_b128", {U128, U32}, load, .variant = 16},
    {"ds_read_u8_d16", {U32, U32}, load, LOW_HALF, .variant = 1},
    {"ds_read_u8_d16_hi", {U32, U32}, load, HIGH_HALF, .variant = 1},
    {"ds_read_i8_d16", {U32, U32}, load, SIGN_EXTENDS | LOW_HALF, .variant = 1},
    {"ds_read_i8_d16_hi", {U32, U32}, load, SIGN_EXTENDS | HIGH_HALF, .variant = 1},
    {"ds_read_u16_d16", {U32, U32}, load, LOW_HALF, .variant = 2},
    {"ds_read_u16_d16_hi", {U32, U32}, load, HIGH_HALF, .variant = 2},
    {"ds_read_addtid_b32", {U32}, load, .variant = 4},
    {"ds_read_b64_tr_b16", {U64, U32}, load_transposed},
    {"ds_read2_b32", {U64, U32}, load_two, .variant = 4},
    {"ds_read2st64_b32", {U64, U32}, load_two, .variant = 64 * 4},
    {"ds_read2_b64", {U128, U32}, load_two, .variant = 8},
    {"ds_read2st64_b64", {U128, U32}, load_two, .variant = 64 * 8},

    {"ds_write_b8", {NONE, U32, U32}, store, .variant = 1},
    {"ds_write_b16", {NONE, U32, U32}, store, .variant = 2},
    {"ds_write_b32", {NONE, U32, U32}, store, .variant = 4},
    {"ds_write_b64", {NONE, U32, U64}, store, .variant = 8},
    {"ds_write_b96", {NONE, U32, U96}, store, .variant = 12},
    {"ds_write_b128", {NONE, U32, U128}, store, .variant = 16},
    {"ds_write_b8_d16_hi", {NONE, U32, U32}, store, HIGH_HALF, .variant = 1},
    {"ds_write_b16_d16_hi", {NONE, U32, U32}, store, HIGH_HALF, .variant = 2},
    {"ds_write_addtid_b32", {NONE, NONE, U32}, store, .variant = 4},
    {"ds_write2_b32", {NONE, U32, U32, U32}, store_two, .variant = 4},
    {"ds_write2st64_b32", {NONE, U32, U32, U32}, store_two, .variant = 64 * 4},
    {"ds_write2_b64", {NONE, U32, U64, U64}, store_two, .variant = 8},
    {"ds_write2st64_b64", {NONE, U32, U64, U64}, store_two, .variant = 64 * 8},

    BOTH_ATOMICS("add", "u32", U32, NONE, ATOMIC_ADD),
    BOTH_ATOMICS("sub", "u32", U32, NONE, ATOMIC_SUBTRACT),
    BOTH_ATOMICS("rsub", "u32", U32, NONE, ATOMIC_SUBTRACT_FROM),
    BOTH_ATOMICS("inc", "u32", U32, NONE, ATOMIC_INCREMENT),
    BOTH_ATOMICS("dec", "u32", U32, NONE, ATOMIC_DECREMENT),
    BOTH_ATOMICS("min", "i32", U32, NONE, ATOMIC_MIN_SIGNED),
    BOTH_ATOMICS("max", "i32", U32, NONE, ATOMIC_MAX_SIGNED),
    BOTH_ATOMICS("min", "u32", U32, NONE, ATOMIC_MIN_UNSIGNED),
    BOTH_ATOMICS("max", "u32", U32, NONE, ATOMIC_MAX_UNSIGNED),
    BOTH_ATOMICS("and", "b32", U32, NONE, ATOMIC_AND),
    BOTH_ATOMICS("or", "b32", U32, NONE, ATOMIC_OR),
    BOTH_ATOMICS("xor", "b32", U32, NONE, ATOMIC_XOR),
    BOTH_ATOMICS("mskor", "b32", U32, U32, ATOMIC_MASK_OR),
    BOTH_ATOMICS("cmpst", "b32", U32, U32, ATOMIC_COMPARE_STORE),
    BOTH_ATOMICS("cmpst", "f32", U32, U32, ATOMIC_COMPARE_STORE_FLOAT),
    BOTH_ATOMICS("min", "f32", U32, NONE, ATOMIC_MIN_FLOAT),
    BOTH_ATOMICS("max", "f32", U32, NONE, ATOMIC_MAX_FLOAT),
    BOTH_ATOMICS("add", "f32", U32, NONE, ATOMIC_ADD_FLOAT),
    BOTH_ATOMICS("add", "u64", U64, NONE, ATOMIC_ADD),
    BOTH_ATOMICS("sub", "u64", U64, NONE, ATOMIC_SUBTRACT),
    BOTH_ATOMICS("rsub", "u64", U64, NONE, ATOMIC_SUBTRACT_FROM),
    BOTH_ATOMICS("inc", "u64", U64, NONE, ATOMIC_INCREMENT),
    BOTH_ATOMICS("dec", "u64", U64, NONE, ATOMIC_DECREMENT),
    BOTH_ATOMICS("min", "i64", U64, NONE, ATOMIC_MIN_SIGNED),
    BOTH_ATOMICS("max", "i64", U64, NONE, ATOMIC_MAX_SIGNED),
    BOTH_ATOMICS("min", "u64", U64, NONE, ATOMIC_MIN_UNSIGNED),
    BOTH_ATOMICS("max", "u64", U64, NONE, ATOMIC_MAX_UNSIGNED),
    BOTH_ATOMICS("and", "b64", U64, NONE, ATOMIC_AND),
    BOTH_ATOMICS("or", "b64", U64, NONE, ATOMIC_OR),
    BOTH_ATOMICS("xor", "b64", U64, NONE, ATOMIC_XOR),
    BOTH_ATOMICS("mskor", "b64", U64, U64, ATOMIC_MASK_OR),
    BOTH_ATOMICS("cmpst", "b64", U64, U64, ATOMIC_COMPARE_STORE),
    BOTH_ATOMICS("cmpst", "f64", U64, U64, ATOMIC_COMPARE_STORE_FLOAT),
    BOTH_ATOMICS("min", "f64", U64, NONE, ATOMIC_MIN_FLOAT),
    BOTH_ATOMICS("max", "f64", U64, NONE, ATOMIC_MAX_FLOAT),
    BOTH_ATOMICS("add", "f64", U64, NONE, ATOMIC_ADD_FLOAT),
    BOTH_ATOMICS("cmpstore", "b32", U32, U32, ATOMIC_COMPARE_SWAP),
    BOTH_ATOMICS("cmpstore", "b64", U64, U64, ATOMIC_COMPARE_SWAP),
    BOTH_ATOMICS("cmpstore", "f32", U32, U32, ATOMIC_COMPARE_SWAP_FLOAT),
    BOTH_ATOMICS("cmpstore", "f64", U64, U64, ATOMIC_COMPARE_SWAP_FLOAT),
    BOTH_ATOMICS("sub_clamp", "u32", U32, NONE, ATOMIC_SUBTRACT_OR_ZERO),
    BOTH_ATOMICS("cond_sub", "u32", U32, NONE, ATOMIC_SUBTRACT_OR_KEEP),
    BOTH_ATOMICS("pk_add", "f16", U32, NONE, ATOMIC_ADD_HALVES),
    BOTH_ATOMICS("pk_add", "bf16", U32, NONE, ATOMIC_ADD_BFLOATS),
    {"ds_wrxchg_rtn_b32", {U32, U32, U32}, atomic, .variant = ATOMIC_SWAP},
    {"ds_wrxchg_rtn_b64", {U64, U32, U64}, atomic, .variant = ATOMIC_SWAP},
    {"ds_wrap_rtn_b32", {U32, U32, U32, U32}, atomic, .variant = ATOMIC_WRAP},

    {"ds_nop", {NONE}, hrr_isa_ignore},
    {"ds_gws_init", {NONE, U32}, reset_barrier, WAVE_SYNC},
    {"ds_gws_barrier", {NONE, U32}, join_barrier, WAVE_SYNC},
    {0},
};
/* clang-format on */
