/* Vector loads, stores and atomics: flat, global, scratch and buffer. They share meanings. */
#include "softgpu/isa/buffer.h"
#include "softgpu/isa/transfer.h"
#include "softgpu/isa/vector.h"
#include "softgpu/isa/whole.h"

#include <stdatomic.h>

#define PREFETCH_WORDS 256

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

        FOR_EACH_LANE (lane, wave->size)
            addresses->of[lane] = HRR_ISA_PRIVATE_APERTURE + (u32)(base + (rows[lane] & used));
    } else if (vector->kind == HRR_ISA_ABSENT) {
        FOR_EACH_LANE (lane, wave->size)
            addresses->of[lane] = base + 4 * lane;
    } else if (vector->words == 1) {
        FOR_EACH_LANE (lane, wave->size)
            addresses->of[lane] = base + rows[lane];
    } else {
        FOR_EACH_LANE (lane, wave->size)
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
    uint32_t size = instruction->meaning->variant;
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
    uint32_t rows[4 * HRR_ISA_LANES] = {0};

    if (move_by_words(wave, instruction, whole, rows, false))
        hrr_isa_transfer_deliver(wave, instruction, rows);
}

static void load(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t size = instruction->meaning->variant;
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
    uint32_t size = instruction->meaning->variant;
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

    if (hrr_isa_exec(wave) != wave->all_lanes || instruction->addressing.to_lds ||
        (uint64_t)low[0] + 4 * (wave->size - 1) != low[wave->size - 1])
        return NULL;
    FOR_EACH_LANE (lane, wave->size)
        difference |=
            (low[lane] - 4 * lane_numbers[lane] - low[0]) | ((high[lane] ^ high[0]) & high_matters);
    return difference ? NULL : hrr_isa_find_span(wave, address, 4 * wave->size, access);
}

HRR_ISA_INLINE void copy_row(const struct hrr_isa_wave *wave, hrr_isa_any_u32 *to,
                             const hrr_isa_any_u32 *from)
{
    FOR_EACH_LANE (lane, wave->size)
        to[lane] = from[lane];
}

HRR_ISA_WIDE static void load_word(struct hrr_isa_wave *wave,
                                   const struct hrr_isa_instruction *instruction)
{
    const hrr_isa_any_u32 *row =
        instruction->encoding == GLOBAL ? find_row(wave, instruction, HRR_ISA_READ) : NULL;

    if (!row) {
        load(wave, instruction);
        return;
    }
    copy_row(wave, hrr_isa_row(wave, instruction->destination.index), row);
    /* Later waves will want the rows that follow, and the CPU sees too few loads to guess it. */
    FOR_EACH_HALF (first_lane, wave->size) {
        __builtin_prefetch(&row[PREFETCH_WORDS + first_lane]);
        __builtin_prefetch(&row[PREFETCH_WORDS + first_lane + HRR_ISA_SHORT_WAVE / 2]);
    }
}

HRR_ISA_WIDE static void store_word(struct hrr_isa_wave *wave,
                                    const struct hrr_isa_instruction *instruction)
{
    void *row = instruction->encoding == GLOBAL ? find_row(wave, instruction, HRR_ISA_WRITE) : NULL;

    if (row)
        copy_row(wave, row, hrr_isa_row(wave, instruction->sources[HRR_ISA_DATA].index));
    else
        store(wave, instruction);
}

static void atomic(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_addresses addresses;

    if (find_addresses(wave, instruction, hrr_isa_atomic_size(instruction->meaning), &addresses))
        hrr_isa_transfer_atomic(wave, instruction, &addresses);
}

/* The variant of a fence. */
enum {
    WRITES_BACK = 1,
    INVALIDATES, /* where nothing writes back, this is all that shows of a fence */
};

/* There are no caches, but the host's stores must not overtake what these would order. */
static void fence(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t release = wave->architecture->has_write_back ? WRITES_BACK : INVALIDATES;

    wave->workgroup->conduct.contacts.host_fences +=
        instruction->meaning->variant == release && instruction->scope == HRR_ISA_SYSTEM_SCOPE;
    atomic_thread_fence(memory_order_seq_cst);
}

/* clang-format off */
const struct hrr_isa_meaning hrr_isa_memory_meanings[] = {
    {"load_ubyte", {U32, U64}, load, .variant = 1},
    {"load_sbyte", {U32, U64}, load, SIGN_EXTENDS, .variant = 1},
    {"load_ushort", {U32, U64}, load, .variant = 2},
    {"load_sshort", {U32, U64}, load, SIGN_EXTENDS, .variant = 2},
    {"load_dword", {U32, U64}, load_word, .variant = 4},
    {"load_dwordx2", {U64, U64}, load, .variant = 8},
    {"load_dwordx3", {U96, U64}, load, .variant = 12},
    {"load_dwordx4", {U128, U64}, load, .variant = 16},
    {"store_byte", {NONE, U64, U32}, store, .variant = 1},
    {"store_byte_d16_hi", {NONE, U64, U32}, store, HIGH_HALF, .variant = 1},
    {"store_short", {NONE, U64, U32}, store, .variant = 2},
    {"store_short_d16_hi", {NONE, U64, U32}, store, HIGH_HALF, .variant = 2},
    {"store_dword", {NONE, U64, U32}, store_word, .variant = 4},
    {"store_dwordx2", {NONE, U64, U64}, store, .variant = 8},
    {"store_dwordx3", {NONE, U64, U96}, store, .variant = 12},
    {"store_dwordx4", {NONE, U64, U128}, store, .variant = 16},
    {"load_ubyte_d16", {U32, U64}, load, LOW_HALF, .variant = 1},
    {"load_ubyte_d16_hi", {U32, U64}, load, HIGH_HALF, .variant = 1},
    {"load_sbyte_d16", {U32, U64}, load, SIGN_EXTENDS | LOW_HALF, .variant = 1},
    {"load_sbyte_d16_hi", {U32, U64}, load, SIGN_EXTENDS | HIGH_HALF, .variant = 1},
    {"load_short_d16", {U32, U64}, load, LOW_HALF, .variant = 2},
    {"load_short_d16_hi", {U32, U64}, load, HIGH_HALF, .variant = 2},

    {"atomic_swap", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_SWAP},
    {"atomic_cmpswap", {U32, U64, U64}, atomic, ATOMIC, ATOMIC_COMPARE_SWAP},
    {"atomic_add", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_ADD},
    {"atomic_sub", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_SUBTRACT},
    {"atomic_smin", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_MIN_SIGNED},
    {"atomic_umin", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_MIN_UNSIGNED},
    {"atomic_smax", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_MAX_SIGNED},
    {"atomic_umax", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_MAX_UNSIGNED},
    {"atomic_and", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_AND},
    {"atomic_or", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_OR},
    {"atomic_xor", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_XOR},
    {"atomic_inc", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_INCREMENT},
    {"atomic_dec", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_DECREMENT},
    {"atomic_swap_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_SWAP},
    {"atomic_cmpswap_x2", {U64, U64, U128}, atomic, ATOMIC, ATOMIC_COMPARE_SWAP},
    {"atomic_add_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_ADD},
    {"atomic_sub_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_SUBTRACT},
    {"atomic_smin_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MIN_SIGNED},
    {"atomic_umin_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MIN_UNSIGNED},
    {"atomic_smax_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MAX_SIGNED},
    {"atomic_umax_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MAX_UNSIGNED},
    {"atomic_and_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_AND},
    {"atomic_or_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_OR},
    {"atomic_xor_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_XOR},
    {"atomic_inc_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_INCREMENT},
    {"atomic_dec_x2", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_DECREMENT},
    {"atomic_add_f64", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_ADD_FLOAT},
    {"atomic_min_f64", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MIN_FLOAT},
    {"atomic_max_f64", {U64, U64, U64}, atomic, ATOMIC, ATOMIC_MAX_FLOAT},
    {"atomic_add_f32", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_ADD_FLOAT},
    {"atomic_min_f32", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_MIN_FLOAT},
    {"atomic_max_f32", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_MAX_FLOAT},
    {"atomic_cmpswap_f32", {U32, U64, U64}, atomic, ATOMIC, ATOMIC_COMPARE_SWAP_FLOAT},
    {"atomic_fcmpswap_x2", {U64, U64, U128}, atomic, ATOMIC, ATOMIC_COMPARE_SWAP_FLOAT},
    {"atomic_pk_add_f16", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_ADD_HALVES},
    {"atomic_pk_add_bf16", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_ADD_BFLOATS},
    {"atomic_sub_clamp_u32", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_SUBTRACT_OR_ZERO},
    {"atomic_cond_sub_u32", {U32, U64, U32}, atomic, ATOMIC, ATOMIC_SUBTRACT_OR_KEEP},

    {"load_addtid_b32", {U32}, load, .variant = 4},
    {"store_addtid_b32", {NONE, NONE, U32}, store, .variant = 4},
    {"load_lds_ubyte", {U32, U64}, load, TO_LDS, .variant = 1},
    {"load_lds_sbyte", {U32, U64}, load, TO_LDS | SIGN_EXTENDS, .variant = 1},
    {"load_lds_ushort", {U32, U64}, load, TO_LDS, .variant = 2},
    {"load_lds_sshort", {U32, U64}, load, TO_LDS | SIGN_EXTENDS, .variant = 2},
    {"load_lds_dword", {U32, U64}, load, TO_LDS, .variant = 4},
    {"load_lds_dwordx3", {U96, U64}, load, TO_LDS, .variant = 12},
    {"load_lds_dwordx4", {U128, U64}, load, TO_LDS, .variant = 16},

    {"buffer_wbl2", {NONE}, fence, .variant = WRITES_BACK},
    {"buffer_invl2", {NONE}, fence},
    {"buffer_inv", {NONE}, fence},
    {"buffer_wbinvl1", {NONE}, fence},
    {"buffer_wbinvl1_vol", {NONE}, fence, .variant = INVALIDATES},
    {"buffer_gl0_inv", {NONE}, fence},
    {"buffer_gl1_inv", {NONE}, fence, .variant = INVALIDATES},
    {"global_inv", {NONE}, fence},
    {"global_wb", {NONE}, fence, .variant = WRITES_BACK},
    {"global_wbinv", {NONE}, fence, .variant = WRITES_BACK},
    {0},
};
/* clang-format on */
