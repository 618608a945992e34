/* Vector loads, stores and atomics: flat, global, scratch and buffer. They share their numbers. */
#include "softgpu/isa/buffer.h"
#include "softgpu/isa/transfer.h"
#include "softgpu/isa/vector.h"

#include <stdatomic.h>

#define ROW_SIZE (4 * HRR_ISA_LANES)

HRR_ISA_WIDE static void flat_addresses(struct hrr_isa_wave *wave,
                                        const struct hrr_isa_instruction *instruction,
                                        struct hrr_isa_addresses *addresses)
{
    const struct hrr_isa_operand *vector = &instruction->sources[HRR_ISA_ADDRESS];
    const uint32_t *rows = hrr_isa_row(wave, vector->index);
    uint64_t base = hrr_isa_read_scalar(wave, &instruction->sources[HRR_ISA_BASE]) +
                    (uint64_t)instruction->addressing.offset;

    addresses->lanes = hrr_isa_exec(wave);
    addresses->has_apertures = instruction->encoding != GLOBAL;
    if (instruction->encoding == SCRATCH) {
        uint32_t used = vector->kind == HRR_ISA_VGPR ? UINT32_MAX : 0;

        FOR_EACH_LANE (lane)
            addresses->of[lane] = HRR_ISA_PRIVATE_APERTURE + (u32)(base + (rows[lane] & used));
    } else if (vector->words == 1) {
        FOR_EACH_LANE (lane)
            addresses->of[lane] = base + rows[lane];
    } else {
        FOR_EACH_LANE (lane)
            addresses->of[lane] = base + get_u64(rows, lane);
    }
}

static bool find_addresses(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                           uint32_t size, struct hrr_isa_addresses *addresses)
{
    if (instruction->encoding == MUBUF)
        return hrr_isa_buffer_addresses(wave, instruction, 0, size, addresses);
    flat_addresses(wave, instruction, addresses);
    return true;
}

/* A buffer checks each word by itself, so an access that leaves it may still move some. */
static bool needs_word_checks(const struct hrr_isa_wave *wave, uint32_t size,
                              const struct hrr_isa_addresses *addresses)
{
    return size > 4 && addresses->lanes != hrr_isa_exec(wave);
}

/* The lanes in `whole` lie inside the buffer, and move in one piece. The others go word by word. */
static bool move_by_words(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                          const struct hrr_isa_addresses *whole, uint32_t *rows, bool is_store)
{
    uint32_t size = instruction->opcode->variant;
    struct hrr_isa_addresses addresses;

    if (!(is_store ? hrr_isa_store(wave, whole, size, rows)
                   : hrr_isa_load(wave, whole, size, rows)))
        return false;
    for (uint32_t skip = 0; skip < size; skip += 4, rows += HRR_ISA_LANES) {
        if (!hrr_isa_buffer_addresses(wave, instruction, skip, 4, &addresses))
            return false;
        addresses.lanes &= ~whole->lanes;
        if (!(is_store ? hrr_isa_store(wave, &addresses, 4, rows)
                       : hrr_isa_load(wave, &addresses, 4, rows)))
            return false;
    }
    return true;
}

static void load_by_words(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                          const struct hrr_isa_addresses *whole)
{
    const struct hrr_isa_operand *destination = &instruction->destination;
    uint32_t rows[4 * HRR_ISA_LANES] = {0};

    if (move_by_words(wave, instruction, whole, rows, false))
        hrr_isa_merge_rows(hrr_isa_row(wave, destination->index), rows, destination->words,
                           hrr_isa_exec(wave));
}

static void load(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t size = instruction->opcode->variant;
    struct hrr_isa_addresses addresses;

    if (!find_addresses(wave, instruction, size, &addresses))
        return;
    if (needs_word_checks(wave, size, &addresses))
        load_by_words(wave, instruction, &addresses);
    else
        hrr_isa_transfer_load(wave, instruction, &addresses);
}

static void store(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t size = instruction->opcode->variant;
    struct hrr_isa_addresses addresses;

    if (!find_addresses(wave, instruction, size, &addresses))
        return;
    if (needs_word_checks(wave, size, &addresses))
        move_by_words(wave, instruction, &addresses,
                      hrr_isa_row(wave, instruction->sources[HRR_ISA_DATA].index), true);
    else
        hrr_isa_transfer_store(wave, instruction, &addresses);
}

/* The commonest access of all: every lane's word follows the last one's, in one window. */
HRR_ISA_INLINE void *find_row(struct hrr_isa_wave *wave,
                              const struct hrr_isa_instruction *instruction,
                              enum hrr_isa_access access)
{
    const struct hrr_isa_operand *vector = &instruction->sources[HRR_ISA_ADDRESS];
    const uint32_t *low = hrr_isa_row(wave, vector->index);
    const uint32_t *high = hrr_isa_row(wave, vector->index + vector->words - 1U);
    uint32_t high_matters = vector->words == 2 ? UINT32_MAX : 0;
    uint32_t difference = 0;
    uint64_t address = hrr_isa_read_scalar(wave, &instruction->sources[HRR_ISA_BASE]) +
                       (uint64_t)instruction->addressing.offset + low[0] +
                       ((uint64_t)(high[0] & high_matters) << 32);

    if (hrr_isa_exec(wave) != HRR_ISA_ALL_LANES || instruction->addressing.to_lds ||
        (uint64_t)low[0] + ROW_SIZE - 4 != low[HRR_ISA_LANES - 1])
        return NULL;
    for (uint32_t lane = 0; lane < HRR_ISA_LANES; lane++)
        difference |= (low[lane] - 4 * lane - low[0]) | ((high[lane] ^ high[0]) & high_matters);
    return difference ? NULL : hrr_isa_find_span(wave, address, ROW_SIZE, access);
}

HRR_ISA_WIDE static void load_word(struct hrr_isa_wave *wave,
                                   const struct hrr_isa_instruction *instruction)
{
    const void *row =
        instruction->encoding == GLOBAL ? find_row(wave, instruction, HRR_ISA_READ) : NULL;

    if (row)
        memcpy(hrr_isa_row(wave, instruction->destination.index), row, ROW_SIZE);
    else
        load(wave, instruction);
}

HRR_ISA_WIDE static void store_word(struct hrr_isa_wave *wave,
                                    const struct hrr_isa_instruction *instruction)
{
    void *row = instruction->encoding == GLOBAL ? find_row(wave, instruction, HRR_ISA_WRITE) : NULL;

    if (row)
        memcpy(row, hrr_isa_row(wave, instruction->sources[HRR_ISA_DATA].index), ROW_SIZE);
    else
        store(wave, instruction);
}

static void atomic(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_addresses addresses;

    if (find_addresses(wave, instruction, hrr_isa_atomic_size(instruction->opcode), &addresses))
        hrr_isa_transfer_atomic(wave, instruction, &addresses);
}

#define RELEASES 1

/* There are no caches, but the host's stores must not overtake what these would order. */
static void fence(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    wave->workgroup->conduct.contacts.host_fences +=
        instruction->opcode->variant == RELEASES && instruction->scope == HRR_ISA_SYSTEM_SCOPE;
    atomic_thread_fence(memory_order_seq_cst);
}

#define LDS_LOAD (TO_LDS | GFX942_ONLY)

/* Each of these makes a row for every encoding that has the operation. */
/* clang-format off */
#define ALL_BUT_SCRATCH(number, name, ...)                                                         \
    {FLAT + (number), "flat_" name, __VA_ARGS__},                                                  \
    {GLOBAL + (number), "global_" name, __VA_ARGS__},                                              \
    {MUBUF + (number), "buffer_" name, __VA_ARGS__}
#define EVERYWHERE(number, name, ...)                                                              \
    ALL_BUT_SCRATCH(number, name, __VA_ARGS__),                                                    \
    {SCRATCH + (number), "scratch_" name, __VA_ARGS__}
/* clang-format on */

/* clang-format off */
const struct hrr_isa_opcode hrr_isa_memory_opcodes[] = {
    EVERYWHERE(16, "load_ubyte", {U32, U64}, load, .variant = 1),
    EVERYWHERE(17, "load_sbyte", {U32, U64}, load, SIGN_EXTENDS, .variant = 1),
    EVERYWHERE(18, "load_ushort", {U32, U64}, load, .variant = 2),
    EVERYWHERE(19, "load_sshort", {U32, U64}, load, SIGN_EXTENDS, .variant = 2),
    EVERYWHERE(20, "load_dword", {U32, U64}, load_word, .variant = 4),
    EVERYWHERE(21, "load_dwordx2", {U64, U64}, load, .variant = 8),
    EVERYWHERE(22, "load_dwordx3", {U96, U64}, load, .variant = 12),
    EVERYWHERE(23, "load_dwordx4", {U128, U64}, load, .variant = 16),
    EVERYWHERE(24, "store_byte", {NONE, U64, U32}, store, .variant = 1),
    EVERYWHERE(25, "store_byte_d16_hi", {NONE, U64, U32}, store, HIGH_HALF, .variant = 1),
    EVERYWHERE(26, "store_short", {NONE, U64, U32}, store, .variant = 2),
    EVERYWHERE(27, "store_short_d16_hi", {NONE, U64, U32}, store, HIGH_HALF, .variant = 2),
    EVERYWHERE(28, "store_dword", {NONE, U64, U32}, store_word, .variant = 4),
    EVERYWHERE(29, "store_dwordx2", {NONE, U64, U64}, store, .variant = 8),
    EVERYWHERE(30, "store_dwordx3", {NONE, U64, U96}, store, .variant = 12),
    EVERYWHERE(31, "store_dwordx4", {NONE, U64, U128}, store, .variant = 16),
    EVERYWHERE(32, "load_ubyte_d16", {U32, U64}, load, LOW_HALF, .variant = 1),
    EVERYWHERE(33, "load_ubyte_d16_hi", {U32, U64}, load, HIGH_HALF, .variant = 1),
    EVERYWHERE(34, "load_sbyte_d16", {U32, U64}, load, SIGN_EXTENDS | LOW_HALF, .variant = 1),
    EVERYWHERE(35, "load_sbyte_d16_hi", {U32, U64}, load, SIGN_EXTENDS | HIGH_HALF, .variant = 1),
    EVERYWHERE(36, "load_short_d16", {U32, U64}, load, LOW_HALF, .variant = 2),
    EVERYWHERE(37, "load_short_d16_hi", {U32, U64}, load, HIGH_HALF, .variant = 2),

    ALL_BUT_SCRATCH(64, "atomic_swap", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_SWAP),
    ALL_BUT_SCRATCH(65, "atomic_cmpswap", {U32, U64, U64}, atomic, ATOMIC, ATOMIC_COMPARE_SWAP),
    ALL_BUT_SCRATCH(66, "atomic_add", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_ADD),
    ALL_BUT_SCRATCH(67, "atomic_sub", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_SUBTRACT),
    ALL_BUT_SCRATCH(68, "atomic_smin", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_MIN_SIGNED),
    ALL_BUT_SCRATCH(69, "atomic_umin", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_MIN_UNSIGNED),
    ALL_BUT_SCRATCH(70, "atomic_smax", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_MAX_SIGNED),
    ALL_BUT_SCRATCH(71, "atomic_umax", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_MAX_UNSIGNED),
    ALL_BUT_SCRATCH(72, "atomic_and", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_AND),
    ALL_BUT_SCRATCH(73, "atomic_or", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_OR),
    ALL_BUT_SCRATCH(74, "atomic_xor", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_XOR),
    ALL_BUT_SCRATCH(75, "atomic_inc", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_INCREMENT),
    ALL_BUT_SCRATCH(76, "atomic_dec", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_DECREMENT),
    ALL_BUT_SCRATCH(96, "atomic_swap_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_SWAP),
    ALL_BUT_SCRATCH(97, "atomic_cmpswap_x2", {U64, U64, U128}, atomic, ATOMIC, ATOMIC_COMPARE_SWAP),
    ALL_BUT_SCRATCH(98, "atomic_add_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_ADD),
    ALL_BUT_SCRATCH(99, "atomic_sub_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_SUBTRACT),
    ALL_BUT_SCRATCH(100, "atomic_smin_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MIN_SIGNED),
    ALL_BUT_SCRATCH(101, "atomic_umin_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MIN_UNSIGNED),
    ALL_BUT_SCRATCH(102, "atomic_smax_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MAX_SIGNED),
    ALL_BUT_SCRATCH(103, "atomic_umax_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MAX_UNSIGNED),
    ALL_BUT_SCRATCH(104, "atomic_and_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_AND),
    ALL_BUT_SCRATCH(105, "atomic_or_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_OR),
    ALL_BUT_SCRATCH(106, "atomic_xor_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_XOR),
    ALL_BUT_SCRATCH(107, "atomic_inc_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_INCREMENT),
    ALL_BUT_SCRATCH(108, "atomic_dec_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_DECREMENT),
    ALL_BUT_SCRATCH(79, "atomic_add_f64", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_ADD_FLOAT),
    ALL_BUT_SCRATCH(80, "atomic_min_f64", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MIN_FLOAT),
    ALL_BUT_SCRATCH(81, "atomic_max_f64", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MAX_FLOAT),
    {FLAT + 77, "flat_atomic_add_f32", {U32, U64, U32}, atomic, ATOMIC | GFX942_ONLY,
     ATOMIC_ADD_FLOAT},
    {GLOBAL + 77, "global_atomic_add_f32", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_ADD_FLOAT},
    {MUBUF + 77, "buffer_atomic_add_f32", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_ADD_FLOAT},
    {FLAT + 78, "flat_atomic_pk_add_f16", {U32, U64, U32}, atomic, ATOMIC | GFX942_ONLY,
     ATOMIC_ADD_HALVES},
    {GLOBAL + 78, "global_atomic_pk_add_f16", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_ADD_HALVES},
    {MUBUF + 78, "buffer_atomic_pk_add_f16", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_ADD_HALVES},
    {FLAT + 82, "flat_atomic_pk_add_bf16", {U32, U64, U32}, atomic, ATOMIC | GFX942_ONLY,
     ATOMIC_ADD_BFLOATS},
    {GLOBAL + 82, "global_atomic_pk_add_bf16", {U32, U64, U32}, atomic, ATOMIC | GFX942_ONLY,
     ATOMIC_ADD_BFLOATS},

    {GLOBAL + 38, "global_load_lds_ubyte", {U32, U64}, load, LDS_LOAD, 1},
    {GLOBAL + 39, "global_load_lds_sbyte", {U32, U64}, load, LDS_LOAD | SIGN_EXTENDS, 1},
    {GLOBAL + 40, "global_load_lds_ushort", {U32, U64}, load, LDS_LOAD, 2},
    {GLOBAL + 41, "global_load_lds_sshort", {U32, U64}, load, LDS_LOAD | SIGN_EXTENDS, 2},
    {GLOBAL + 42, "global_load_lds_dword", {U32, U64}, load, LDS_LOAD, 4},
    {SCRATCH + 38, "scratch_load_lds_ubyte", {U32, U64}, load, LDS_LOAD, 1},
    {SCRATCH + 39, "scratch_load_lds_sbyte", {U32, U64}, load, LDS_LOAD | SIGN_EXTENDS, 1},
    {SCRATCH + 40, "scratch_load_lds_ushort", {U32, U64}, load, LDS_LOAD, 2},
    {SCRATCH + 41, "scratch_load_lds_sshort", {U32, U64}, load, LDS_LOAD | SIGN_EXTENDS, 2},
    {SCRATCH + 42, "scratch_load_lds_dword", {U32, U64}, load, LDS_LOAD, 4},

    {MUBUF + 40, "buffer_wbl2", {NONE}, fence, .variant = RELEASES},
    {MUBUF + 41, "buffer_invl2", {NONE}, fence, GFX90A_ONLY},
    {MUBUF + 41, "buffer_inv", {NONE}, fence, GFX942_ONLY},
    {MUBUF + 62, "buffer_wbinvl1", {NONE}, fence},
    {MUBUF + 63, "buffer_wbinvl1_vol", {NONE}, fence},
    {0},
};
/* clang-format on */
