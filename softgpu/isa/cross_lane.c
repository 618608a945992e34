/* Instructions that move values between lanes, or between a lane and a scalar register. */
#include "softgpu/isa/vector.h"

static void read_first_lane(struct hrr_isa_wave *wave,
                            const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_rows spare;
    const uint32_t *row = hrr_isa_source_rows(wave, &instruction->sources[0], &spare);

    hrr_isa_write_scalar(wave, &instruction->destination,
                         row[hrr_isa_first_lane(hrr_isa_exec(wave))]);
}

static size_t named_lane(const struct hrr_isa_wave *wave,
                         const struct hrr_isa_instruction *instruction)
{
    return hrr_isa_read_scalar(wave, &instruction->sources[1]) % HRR_ISA_LANES;
}

static void read_lane(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_rows spare;
    const uint32_t *row = hrr_isa_source_rows(wave, &instruction->sources[0], &spare);

    hrr_isa_write_scalar(wave, &instruction->destination, row[named_lane(wave, instruction)]);
}

static void write_lane(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    hrr_isa_row(wave, instruction->destination.index)[named_lane(wave, instruction)] =
        (uint32_t)hrr_isa_read_scalar(wave, &instruction->sources[0]);
}

static void swap(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t *first = hrr_isa_row(wave, instruction->destination.index);
    uint32_t saved[HRR_ISA_LANES];
    uint32_t *second;

    if (instruction->sources[0].kind != HRR_ISA_VGPR) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    second = hrr_isa_row(wave, instruction->sources[0].index);
    memcpy(saved, first, sizeof saved);
    hrr_isa_merge_rows(first, second, 1, hrr_isa_exec(wave));
    hrr_isa_merge_rows(second, saved, 1, hrr_isa_exec(wave));
}

/* Each lane takes the value of the lane that `from` names, or zero if that one is not active. */
static void gather(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                   const struct hrr_isa_operand *data, const uint32_t *from)
{
    const uint32_t *values = hrr_isa_row(wave, data->index);
    uint64_t active = hrr_isa_exec(wave);
    uint32_t result[HRR_ISA_LANES];

    for (size_t lane = 0; lane < HRR_ISA_LANES; lane++)
        result[lane] = hrr_isa_bit(active, from[lane]) ? values[from[lane]] : 0;
    hrr_isa_merge_rows(hrr_isa_row(wave, instruction->destination.index), result, 1, active);
}

/* The patterns from 0xc000 up, for rotation and FFTs, are ones that we lack. */
static void swizzle(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t pattern = (uint32_t)instruction->addressing.offset;
    uint32_t kept = hrr_isa_bits(pattern, 4, 0) | HRR_ISA_LANES / 2;
    uint32_t from[HRR_ISA_LANES];

    if (pattern >= 0xc000) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    for (uint32_t lane = 0; lane < HRR_ISA_LANES; lane++) {
        if (hrr_isa_bit(pattern, 15))
            from[lane] = lane / 4 * 4 + (pattern >> (lane % 4 * 2) & 3);
        else
            from[lane] =
                ((lane & kept) | hrr_isa_bits(pattern, 9, 5)) ^ hrr_isa_bits(pattern, 14, 10);
    }
    gather(wave, instruction, &instruction->sources[0], from);
}

static void addressed_lanes(struct hrr_isa_wave *wave,
                            const struct hrr_isa_instruction *instruction, uint32_t *lanes)
{
    const uint32_t *addresses = hrr_isa_row(wave, instruction->sources[HRR_ISA_ADDRESS].index);

    FOR_EACH_LANE (lane)
        lanes[lane] = (addresses[lane] + (u32)instruction->addressing.offset) / 4 % HRR_ISA_LANES;
}

static void pull(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t from[HRR_ISA_LANES];

    addressed_lanes(wave, instruction, from);
    gather(wave, instruction, &instruction->sources[HRR_ISA_DATA], from);
}

/* When several lanes write to one, the highest wins. */
static void push(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const uint32_t *values = hrr_isa_row(wave, instruction->sources[HRR_ISA_DATA].index);
    uint64_t active = hrr_isa_exec(wave);
    uint32_t result[HRR_ISA_LANES] = {0};
    uint32_t to[HRR_ISA_LANES];

    addressed_lanes(wave, instruction, to);
    for (unsigned lane = 0; lane < HRR_ISA_LANES; lane++) {
        if (hrr_isa_bit(active, lane))
            result[to[lane]] = values[lane];
    }
    hrr_isa_merge_rows(hrr_isa_row(wave, instruction->destination.index), result, 1, active);
}

const struct hrr_isa_opcode hrr_isa_cross_lane_opcodes[] = {
    {VOP1 + 0, "v_nop", {NONE}, hrr_isa_ignore},
    {VOP1 + 2, "v_readfirstlane_b32", {U32, U32}, read_first_lane, SCALAR_RESULT},
    {VOP3 + 649, "v_readlane_b32", {U32, U32, U32}, read_lane, SCALAR_RESULT},
    {VOP3 + 650, "v_writelane_b32", {U32, U32, U32}, write_lane},
    {VOP1 + 81, "v_swap_b32", {U32, U32}, swap},
    {DS + 61, "ds_swizzle_b32", {U32, U32}, swizzle},
    {DS + 62, "ds_permute_b32", {U32, U32, U32}, push},
    {DS + 63, "ds_bpermute_b32", {U32, U32, U32}, pull},
    {0},
};
