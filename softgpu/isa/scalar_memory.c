/* Scalar loads, stores and atomics, and the clocks. */
#include "softgpu/isa/buffer.h"
#include "softgpu/isa/transfer.h"
#include "softgpu/isa/whole.h"

static uint64_t offset_of(const struct hrr_isa_wave *wave,
                          const struct hrr_isa_instruction *instruction)
{
    return (uint64_t)instruction->addressing.offset +
           hrr_isa_read_scalar(wave, &instruction->sources[HRR_ISA_EXTRA]);
}

/* The hardware ignores the bits of an address that would misalign an access of up to a word. */
static uint64_t aligned(uint64_t address, uint32_t size)
{
    return address & ~(uint64_t)(LESSER(size, 4) - 1);
}

HRR_ISA_INLINE uint64_t address_of(const struct hrr_isa_wave *wave,
                                   const struct hrr_isa_instruction *instruction, uint32_t size)
{
    return aligned(hrr_isa_read_scalar(wave, &instruction->sources[HRR_ISA_BASE]) +
                       offset_of(wave, instruction),
                   size);
}

/* The variant of a load of less than a word is its size. */
static uint32_t load_size(const struct hrr_isa_instruction *instruction)
{
    return instruction->meaning->variant ? instruction->meaning->variant
                                         : 4U * instruction->destination.words;
}

static void extend(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t *word = &wave->sgprs[instruction->destination.index];
    unsigned bits = 8 * instruction->meaning->variant;

    if (instruction->meaning->flags & SIGN_EXTENDS)
        *word = (uint32_t)hrr_isa_sign_extend(*word, bits);
    else if (bits)
        *word = hrr_isa_bits(*word, bits - 1, 0);
}

static void load(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t size = load_size(instruction);
    uint64_t address = address_of(wave, instruction, size);
    uint8_t *destination = (uint8_t *)&wave->sgprs[instruction->destination.index];
    uint8_t *host = size >= 4 ? hrr_isa_find_span(wave, address, size, HRR_ISA_READ) : NULL;

    if (host)
        hrr_isa_copy_whole(host, destination, size, false);
    else if (hrr_isa_load_scalar(wave, address, destination, size))
        extend(wave, instruction);
}

/* Words beyond the buffer's end read as zero. */
static void load_buffer(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_buffer buffer = hrr_isa_buffer_read(wave, instruction);
    uint32_t size = load_size(instruction);
    uint64_t end = (uint64_t)GREATER(buffer.stride, 1) * buffer.records;
    uint64_t offset = aligned(offset_of(wave, instruction), size);
    uint32_t *destination = &wave->sgprs[instruction->destination.index];
    uint32_t inside = offset < end ? (uint32_t)LESSER(size, aligned(end - offset, size)) : 0;

    memset(destination, 0, size);
    if (!inside ||
        hrr_isa_load_scalar(wave, aligned(buffer.base, size) + offset, destination, inside))
        extend(wave, instruction);
}

static void store(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_operand *data = &instruction->sources[HRR_ISA_DATA];

    hrr_isa_move_bytes(wave, hrr_isa_first_lane(hrr_isa_exec(wave)),
                       address_of(wave, instruction, 4), &wave->sgprs[data->index],
                       4U * data->words, HRR_ISA_WRITE);
}

static void atomic(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t size = hrr_isa_atomic_size(instruction->meaning);
    unsigned lane = hrr_isa_first_lane(hrr_isa_exec(wave));
    struct hrr_isa_operand first = instruction->sources[HRR_ISA_DATA];
    struct hrr_isa_operand second = first;
    struct hrr_isa_addresses addresses = {0};
    void *host;

    second.index = (uint16_t)(first.index + first.words - size / 4);
    first.words = second.words = (uint8_t)(size / 4);
    addresses.of[lane] = address_of(wave, instruction, 4);
    if (hrr_isa_locate_atomic(wave, &addresses, lane, size, &host))
        hrr_isa_write_scalar(wave, &instruction->destination,
                             hrr_isa_atomic_apply(instruction->meaning->variant, host, size,
                                                  hrr_isa_read_scalar(wave, &first),
                                                  hrr_isa_read_scalar(wave, &second)));
}

static void read_clock(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    hrr_isa_write_scalar(wave, &instruction->destination,
                         hrr_isa_ticks(wave, instruction->meaning->variant));
}

/* clang-format off */
const struct hrr_isa_meaning hrr_isa_scalar_memory_meanings[] = {
    {"s_load_dword", {U32, NONE, NONE, U64}, load},
    {"s_load_dwordx2", {U64, NONE, NONE, U64}, load},
    {"s_load_dwordx4", {U128, NONE, NONE, U64}, load},
    {"s_load_dwordx8", {U256, NONE, NONE, U64}, load},
    {"s_load_dwordx16", {U512, NONE, NONE, U64}, load},
    {"s_load_b96", {U96, NONE, NONE, U64}, load},
    {"s_load_u8", {U32, NONE, NONE, U64}, load, .variant = 1},
    {"s_load_i8", {U32, NONE, NONE, U64}, load, SIGN_EXTENDS, .variant = 1},
    {"s_load_u16", {U32, NONE, NONE, U64}, load, .variant = 2},
    {"s_load_i16", {U32, NONE, NONE, U64}, load, SIGN_EXTENDS, .variant = 2},
    {"s_buffer_load_dword", {U32, NONE, NONE, U128}, load_buffer},
    {"s_buffer_load_dwordx2", {U64, NONE, NONE, U128}, load_buffer},
    {"s_buffer_load_dwordx4", {U128, NONE, NONE, U128}, load_buffer},
    {"s_buffer_load_dwordx8", {U256, NONE, NONE, U128}, load_buffer},
    {"s_buffer_load_dwordx16", {U512, NONE, NONE, U128}, load_buffer},
    {"s_buffer_load_b96", {U96, NONE, NONE, U128}, load_buffer},
    {"s_buffer_load_u8", {U32, NONE, NONE, U128}, load_buffer, .variant = 1},
    {"s_buffer_load_i8", {U32, NONE, NONE, U128}, load_buffer, SIGN_EXTENDS, .variant = 1},
    {"s_buffer_load_u16", {U32, NONE, NONE, U128}, load_buffer, .variant = 2},
    {"s_buffer_load_i16", {U32, NONE, NONE, U128}, load_buffer, SIGN_EXTENDS, .variant = 2},
    {"s_store_dword", {NONE, NONE, U32, U64}, store},
    {"s_store_dwordx2", {NONE, NONE, U64, U64}, store},
    {"s_store_dwordx4", {NONE, NONE, U128, U64}, store},

    {"s_dcache_inv", {NONE}, hrr_isa_ignore},
    {"s_dcache_wb", {NONE}, hrr_isa_ignore},
    {"s_dcache_inv_vol", {NONE}, hrr_isa_ignore},
    {"s_dcache_wb_vol", {NONE}, hrr_isa_ignore},
    {"s_gl1_inv", {NONE}, hrr_isa_ignore},
    {"s_prefetch_inst", {NONE}, hrr_isa_ignore},
    {"s_prefetch_inst_pc_rel", {NONE}, hrr_isa_ignore},
    {"s_prefetch_data", {NONE}, hrr_isa_ignore},
    {"s_prefetch_data_pc_rel", {NONE}, hrr_isa_ignore},
    {"s_buffer_prefetch_data", {NONE}, hrr_isa_ignore},
    {"s_memtime", {U64}, read_clock, .variant = HRR_ISA_SHADER_CLOCK_MHZ},
    {"s_memrealtime", {U64}, read_clock, .variant = HRR_ISA_WALL_CLOCK_MHZ},

    {"s_atomic_swap", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_SWAP},
    {"s_atomic_cmpswap", {U32, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_COMPARE_SWAP},
    {"s_atomic_add", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_ADD},
    {"s_atomic_sub", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_SUBTRACT},
    {"s_atomic_smin", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_MIN_SIGNED},
    {"s_atomic_umin", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_MIN_UNSIGNED},
    {"s_atomic_smax", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_MAX_SIGNED},
    {"s_atomic_umax", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_MAX_UNSIGNED},
    {"s_atomic_and", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_AND},
    {"s_atomic_or", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_OR},
    {"s_atomic_xor", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_XOR},
    {"s_atomic_inc", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_INCREMENT},
    {"s_atomic_dec", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_DECREMENT},
    {"s_atomic_swap_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_SWAP},
    {"s_atomic_cmpswap_x2", {U64, NONE, U128, U64}, atomic, ATOMIC, ATOMIC_COMPARE_SWAP},
    {"s_atomic_add_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_ADD},
    {"s_atomic_sub_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_SUBTRACT},
    {"s_atomic_smin_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_MIN_SIGNED},
    {"s_atomic_umin_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_MIN_UNSIGNED},
    {"s_atomic_smax_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_MAX_SIGNED},
    {"s_atomic_umax_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_MAX_UNSIGNED},
    {"s_atomic_and_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_AND},
    {"s_atomic_or_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_OR},
    {"s_atomic_xor_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_XOR},
    {"s_atomic_inc_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_INCREMENT},
    {"s_atomic_dec_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_DECREMENT},
    {0},
};
/* clang-format on */
