/* Scalar loads, stores and atomics, and the clocks. */
#include "common/clock.h"
#include "softgpu/isa/buffer.h"
#include "softgpu/isa/transfer.h"

static uint64_t offset_of(const struct hrr_isa_wave *wave,
                          const struct hrr_isa_instruction *instruction)
{
    return (uint64_t)instruction->addressing.offset +
           hrr_isa_read_scalar(wave, &instruction->sources[HRR_ISA_EXTRA]);
}

/* The hardware ignores an address's two lowest bits. */
static uint64_t address_of(const struct hrr_isa_wave *wave,
                           const struct hrr_isa_instruction *instruction)
{
    return (hrr_isa_read_scalar(wave, &instruction->sources[HRR_ISA_BASE]) +
            offset_of(wave, instruction)) &
           ~UINT64_C(3);
}

static void load(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_operand *destination = &instruction->destination;

    hrr_isa_load_scalar(wave, address_of(wave, instruction), &wave->sgprs[destination->index],
                        4U * destination->words);
}

/* Words beyond the buffer's end read as zero. */
static void load_buffer(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_buffer buffer =
        hrr_isa_buffer_read(&wave->sgprs[instruction->sources[HRR_ISA_BASE].index]);
    uint64_t end = (uint64_t)GREATER(buffer.stride, 1) * buffer.records;
    uint64_t offset = offset_of(wave, instruction) & ~UINT64_C(3);
    uint32_t *destination = &wave->sgprs[instruction->destination.index];
    uint32_t size = 4U * instruction->destination.words;
    uint32_t inside = offset < end ? (uint32_t)LESSER(size, (end - offset) / 4 * 4) : 0;

    memset(destination, 0, size);
    if (inside)
        hrr_isa_load_scalar(wave, (buffer.base & ~UINT64_C(3)) + offset, destination, inside);
}

static void store(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_operand *data = &instruction->sources[HRR_ISA_DATA];

    hrr_isa_move_bytes(wave, hrr_isa_first_lane(hrr_isa_exec(wave)), address_of(wave, instruction),
                       &wave->sgprs[data->index], 4U * data->words, HRR_ISA_WRITE);
}

static void atomic(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t size = hrr_isa_atomic_size(instruction->opcode);
    unsigned lane = hrr_isa_first_lane(hrr_isa_exec(wave));
    struct hrr_isa_operand first = instruction->sources[HRR_ISA_DATA];
    struct hrr_isa_operand second = first;
    struct hrr_isa_addresses addresses = {0};
    void *host;

    second.index = (uint16_t)(first.index + first.words - size / 4);
    first.words = second.words = (uint8_t)(size / 4);
    addresses.of[lane] = address_of(wave, instruction);
    if (hrr_isa_locate_atomic(wave, &addresses, lane, size, &host))
        hrr_isa_write_scalar(wave, &instruction->destination,
                             hrr_isa_atomic_apply(instruction->opcode->variant, host, size,
                                                  hrr_isa_read_scalar(wave, &first),
                                                  hrr_isa_read_scalar(wave, &second)));
}

uint64_t hrr_isa_ticks(uint32_t megahertz)
{
    uint64_t now = hrr_now();

    return now / 1000 * megahertz + now % 1000 * megahertz / 1000;
}

static void read_clock(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    wave->workgroup->conduct.contacts.has_read_clock = true;
    wave->workgroup->conduct.has_changed = true;
    hrr_isa_write_scalar(wave, &instruction->destination,
                         hrr_isa_ticks(instruction->opcode->variant));
}

/* clang-format off */
const struct hrr_isa_opcode hrr_isa_scalar_memory_opcodes[] = {
    {SMEM + 0, "s_load_dword", {U32, NONE, NONE, U64}, load},
    {SMEM + 1, "s_load_dwordx2", {U64, NONE, NONE, U64}, load},
    {SMEM + 2, "s_load_dwordx4", {U128, NONE, NONE, U64}, load},
    {SMEM + 3, "s_load_dwordx8", {U256, NONE, NONE, U64}, load},
    {SMEM + 4, "s_load_dwordx16", {U512, NONE, NONE, U64}, load},
    {SMEM + 8, "s_buffer_load_dword", {U32, NONE, NONE, U128}, load_buffer},
    {SMEM + 9, "s_buffer_load_dwordx2", {U64, NONE, NONE, U128}, load_buffer},
    {SMEM + 10, "s_buffer_load_dwordx4", {U128, NONE, NONE, U128}, load_buffer},
    {SMEM + 11, "s_buffer_load_dwordx8", {U256, NONE, NONE, U128}, load_buffer},
    {SMEM + 12, "s_buffer_load_dwordx16", {U512, NONE, NONE, U128}, load_buffer},
    {SMEM + 16, "s_store_dword", {NONE, NONE, U32, U64}, store},
    {SMEM + 17, "s_store_dwordx2", {NONE, NONE, U64, U64}, store},
    {SMEM + 18, "s_store_dwordx4", {NONE, NONE, U128, U64}, store},

    {SMEM + 32, "s_dcache_inv", {NONE}, hrr_isa_ignore},
    {SMEM + 33, "s_dcache_wb", {NONE}, hrr_isa_ignore},
    {SMEM + 34, "s_dcache_inv_vol", {NONE}, hrr_isa_ignore},
    {SMEM + 35, "s_dcache_wb_vol", {NONE}, hrr_isa_ignore},
    {SMEM + 36, "s_memtime", {U64}, read_clock, .variant = HRR_ISA_SHADER_CLOCK_MHZ},
    {SMEM + 37, "s_memrealtime", {U64}, read_clock, .variant = HRR_ISA_WALL_CLOCK_MHZ},

    {SMEM + 128, "s_atomic_swap", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_SWAP},
    {SMEM + 129, "s_atomic_cmpswap", {U32, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_COMPARE_SWAP},
    {SMEM + 130, "s_atomic_add", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_ADD},
    {SMEM + 131, "s_atomic_sub", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_SUBTRACT},
    {SMEM + 132, "s_atomic_smin", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_MIN_SIGNED},
    {SMEM + 133, "s_atomic_umin", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_MIN_UNSIGNED},
    {SMEM + 134, "s_atomic_smax", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_MAX_SIGNED},
    {SMEM + 135, "s_atomic_umax", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_MAX_UNSIGNED},
    {SMEM + 136, "s_atomic_and", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_AND},
    {SMEM + 137, "s_atomic_or", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_OR},
    {SMEM + 138, "s_atomic_xor", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_XOR},
    {SMEM + 139, "s_atomic_inc", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_INCREMENT},
    {SMEM + 140, "s_atomic_dec", {U32, NONE, U32, U64}, atomic, ATOMIC, ATOMIC_DECREMENT},
    {SMEM + 160, "s_atomic_swap_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_SWAP},
    {SMEM + 161, "s_atomic_cmpswap_x2", {U64, NONE, U128, U64}, atomic, ATOMIC,
     ATOMIC_COMPARE_SWAP},
    {SMEM + 162, "s_atomic_add_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_ADD},
    {SMEM + 163, "s_atomic_sub_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_SUBTRACT},
    {SMEM + 164, "s_atomic_smin_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_MIN_SIGNED},
    {SMEM + 165, "s_atomic_umin_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_MIN_UNSIGNED},
    {SMEM + 166, "s_atomic_smax_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_MAX_SIGNED},
    {SMEM + 167, "s_atomic_umax_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_MAX_UNSIGNED},
    {SMEM + 168, "s_atomic_and_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_AND},
    {SMEM + 169, "s_atomic_or_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_OR},
    {SMEM + 170, "s_atomic_xor_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_XOR},
    {SMEM + 171, "s_atomic_inc_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_INCREMENT},
    {SMEM + 172, "s_atomic_dec_x2", {U64, NONE, U64, U64}, atomic, ATOMIC, ATOMIC_DECREMENT},
    {0},
};
/* clang-format on */
