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
    return hrr_isa_read_scalar(wave, &instruction->sources[1]) % wave->size;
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

/* Exchanges the variant's number of bits, in the halves that the operands name. */
static void swap(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_operand *first = &instruction->destination;
    const struct hrr_isa_operand *second = &instruction->sources[0];
    uint32_t field = UINT32_MAX >> (32 - instruction->meaning->variant);

    if (second->kind != HRR_ISA_VGPR) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    for (uint64_t left = hrr_isa_exec(wave); left; left &= left - 1) {
        uint32_t *a = &hrr_isa_row(wave, first->index)[hrr_isa_first_lane(left)];
        uint32_t *b = &hrr_isa_row(wave, second->index)[hrr_isa_first_lane(left)];
        uint32_t difference = (*a >> first->field_shift ^ *b >> second->field_shift) & field;

        *a ^= difference << first->field_shift;
        *b ^= difference << second->field_shift;
    }
}

/* In groups of the variant's size, the source's even groups swap with the destination's odd. */
static void swap_groups(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t *odd = hrr_isa_row(wave, instruction->destination.index);
    uint32_t *even = hrr_isa_row(wave, instruction->sources[0].index);
    unsigned group = instruction->meaning->variant;

    if (instruction->sources[0].kind != HRR_ISA_VGPR || hrr_isa_exec(wave) != wave->all_lanes) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    for (unsigned lane = 0; lane < wave->size; lane++) {
        uint32_t value = even[lane];

        if (lane & group)
            continue;
        even[lane] = odd[lane + group];
        odd[lane + group] = value;
    }
}

/*
 * Each active lane takes the value of the lane that `from` names. If that one is not `readable`,
 * it takes zero or keeps what it has.
 */
static void gather(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                   const struct hrr_isa_operand *data, const uint32_t *from, uint64_t readable,
                   bool zero_if_invalid)
{
    uint32_t *destination = hrr_isa_row(wave, instruction->destination.index);
    uint32_t kept = zero_if_invalid ? 0 : UINT32_MAX;
    uint32_t result[HRR_ISA_LANES];
    struct hrr_isa_rows spare;
    const uint32_t *values = hrr_isa_source_rows(wave, data, &spare);

    for (size_t lane = 0, count = wave->size; lane < count; lane++)
        result[lane] = values[from[lane]];
    for (size_t lane = 0; readable != wave->all_lanes && lane < wave->size; lane++) {
        if (!hrr_isa_bit(readable, from[lane]))
            result[lane] = destination[lane] & kept;
    }
    hrr_isa_merge_rows(wave, destination, result, 1, hrr_isa_exec(wave));
}

enum {
    SWIZZLE_QUADS = 0x8000,
    SWIZZLE_ROTATION = 0xc000,
    SWIZZLE_FFT = 0xe000
};

/* The lane that `lane` reads. Every pattern stays within a half of a long wave. */
static uint32_t swizzled_lane(uint32_t pattern, uint32_t lane)
{
    uint32_t mask = hrr_isa_bits(pattern, 4, 0);
    uint32_t kept = lane & (mask | HRR_ISA_SHORT_WAVE);
    uint32_t middle = hrr_isa_bits(pattern, 9, 5);
    uint32_t reversed = 0;

    if (pattern < SWIZZLE_QUADS)
        return (kept | middle) ^ hrr_isa_bits(pattern, 14, 10);
    if (pattern < SWIZZLE_ROTATION)
        return lane / 4 * 4 + (pattern >> (lane % 4 * 2) & 3);
    if (pattern < SWIZZLE_FFT) {
        uint32_t rotated = hrr_isa_bit(pattern, 10) ? lane - middle : lane + middle;

        return kept | (rotated % HRR_ISA_SHORT_WAVE & ~mask);
    }
    for (unsigned bit = 0; bit < 5; bit++)
        reversed = reversed << 1 | (lane >> bit & 1);
    return kept | reversed >> __builtin_popcount(mask);
}

static void swizzle(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t from[HRR_ISA_LANES];

    for (uint32_t lane = 0; lane < HRR_ISA_LANES; lane++)
        from[lane] = swizzled_lane((uint32_t)instruction->addressing.offset, lane);
    gather(wave, instruction, &instruction->sources[0], from, hrr_isa_exec(wave), true);
}

/*
 * Each lane names one of a row of 16: in a vector register, or with four bits of two scalar ones.
 * The variant is 0 for its own row, and 16 for the other in its half of the wave.
 */
static void permute_rows(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_operand *sources = instruction->sources;
    uint64_t choices =
        hrr_isa_read_scalar(wave, &sources[2]) << 32 | hrr_isa_read_scalar(wave, &sources[1]);
    uint32_t from[HRR_ISA_LANES];

    for (uint32_t lane = 0; lane < HRR_ISA_LANES; lane++) {
        uint32_t choice = sources[1].kind == HRR_ISA_VGPR
                              ? hrr_isa_row(wave, sources[1].index)[lane]
                              : (uint32_t)(choices >> lane % 16 * 4);

        from[lane] = (lane / 16 * 16 ^ instruction->meaning->variant) + choice % 16;
    }
    gather(wave, instruction, &sources[0], from,
           instruction->dpp.reads_inactive ? wave->all_lanes : hrr_isa_exec(wave),
           instruction->dpp.zero_if_invalid);
}

/* A short wave has no other half, and skips it. */
static void exchange_halves(struct hrr_isa_wave *wave,
                            const struct hrr_isa_instruction *instruction)
{
    uint32_t from[HRR_ISA_LANES];

    for (uint32_t lane = 0; lane < HRR_ISA_LANES; lane++)
        from[lane] = lane ^ HRR_ISA_SHORT_WAVE;
    if (wave->size == HRR_ISA_LANES)
        gather(wave, instruction, &instruction->sources[0], from, wave->all_lanes, true);
}

HRR_ISA_WIDE static void addressed_lanes(struct hrr_isa_wave *wave,
                                         const struct hrr_isa_instruction *instruction,
                                         uint32_t *lanes)
{
    const uint32_t *addresses = hrr_isa_row(wave, instruction->sources[HRR_ISA_ADDRESS].index);
    uint32_t offset = (uint32_t)instruction->addressing.offset;
    uint32_t reach = wave->architecture->permutes_within_halves ? HRR_ISA_SHORT_WAVE : wave->size;

    FOR_EACH_LANE (lane, wave->size)
        lanes[lane] =
            (lane_numbers[lane] & -reach) | ((addresses[lane] + offset) / 4 & (reach - 1));
}

/* The variant is true if it reads inactive lanes too. */
static void pull(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t from[HRR_ISA_LANES] = {0};

    addressed_lanes(wave, instruction, from);
    gather(wave, instruction, &instruction->sources[HRR_ISA_DATA], from,
           instruction->meaning->variant ? wave->all_lanes : hrr_isa_exec(wave), true);
}

/* When several lanes write to one, the highest wins. */
static void push(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const uint32_t *values = hrr_isa_row(wave, instruction->sources[HRR_ISA_DATA].index);
    uint64_t active = hrr_isa_exec(wave);
    uint32_t result[HRR_ISA_LANES] = {0};
    uint32_t to[HRR_ISA_LANES] = {0};

    addressed_lanes(wave, instruction, to);
    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (hrr_isa_bit(active, lane))
            result[to[lane]] = values[lane];
    }
    hrr_isa_merge_rows(wave, hrr_isa_row(wave, instruction->destination.index), result, 1, active);
}

const struct hrr_isa_meaning hrr_isa_cross_lane_meanings[] = {
    {"v_nop", {NONE}, hrr_isa_ignore},
    {"v_pipeflush", {NONE}, hrr_isa_ignore},
    {"v_readfirstlane_b32", {U32, U32}, read_first_lane, SCALAR_RESULT},
    {"v_readlane_b32", {U32, U32, U32}, read_lane, SCALAR_RESULT},
    {"v_writelane_b32", {U32, U32, U32}, write_lane},
    {"v_swap_b32", {U32, U32}, swap, WRITES_SOURCE, .variant = 32},
    {"v_swap_b16", {U16, U16}, swap, WRITES_SOURCE, .variant = 16},
    {"v_permlane16_swap_b32", {U32, U32}, swap_groups, WRITES_SOURCE, .variant = 16},
    {"v_permlane32_swap_b32", {U32, U32}, swap_groups, WRITES_SOURCE, .variant = 32},
    {"v_permlane16_b32", {U32, U32, U32, U32}, permute_rows, FETCHES_LANES, .variant = 0},
    {"v_permlanex16_b32", {U32, U32, U32, U32}, permute_rows, FETCHES_LANES, .variant = 16},
    {"v_permlane16_var_b32", {U32, U32, U32}, permute_rows, FETCHES_LANES, .variant = 0},
    {"v_permlanex16_var_b32", {U32, U32, U32}, permute_rows, FETCHES_LANES, .variant = 16},
    {"v_permlane64_b32", {U32, U32}, exchange_halves},
    {"ds_swizzle_b32", {U32, U32}, swizzle},
    {"ds_permute_b32", {U32, U32, U32}, push},
    {"ds_bpermute_b32", {U32, U32, U32}, pull, .variant = false},
    {"ds_bpermute_fi_b32", {U32, U32, U32}, pull, .variant = true},
    {0},
};
