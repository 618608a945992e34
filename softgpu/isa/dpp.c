/* Data-parallel primitives: a first source that comes from another lane. */
#include "softgpu/isa/vector.h"

enum {
    ROW = 16,
    NO_LANE = -1,
    BAD_CONTROL = -2,
};

/* Values of dpp_ctrl. The five row controls add a count or a lane in their low four bits. */
enum {
    ROW_SHIFT_LEFT = 0x100,
    ROW_SHIFT_RIGHT = 0x110,
    ROW_ROTATE_RIGHT = 0x120,
    WAVE_SHIFT_LEFT = 0x130,
    WAVE_ROTATE_LEFT = 0x134,
    WAVE_SHIFT_RIGHT = 0x138,
    WAVE_ROTATE_RIGHT = 0x13c,
    ROW_MIRROR = 0x140,
    ROW_HALF_MIRROR = 0x141,
    BROADCAST_15 = 0x142,
    BROADCAST_31 = 0x143,
    ROW_BROADCAST = 0x150,
    ROW_XOR = 0x160,
};

static int source_lane(int control, int lane)
{
    int row_start = lane / ROW * ROW;
    int count = control % ROW;

    if (control < ROW_SHIFT_LEFT)
        return lane / 4 * 4 + (control >> (lane % 4 * 2) & 3);
    switch (control - count) {
    case ROW_SHIFT_LEFT:
        return lane % ROW + count < ROW ? lane + count : NO_LANE;
    case ROW_SHIFT_RIGHT:
        return lane % ROW >= count ? lane - count : NO_LANE;
    case ROW_ROTATE_RIGHT:
        return row_start + (lane + ROW - count) % ROW;
    case ROW_BROADCAST:
        return row_start + count;
    case ROW_XOR:
        return lane ^ count;
    default:
        break;
    }
    switch (control) {
    case WAVE_SHIFT_LEFT:
        return lane + 1 < HRR_ISA_LANES ? lane + 1 : NO_LANE;
    case WAVE_ROTATE_LEFT:
        return (lane + 1) % HRR_ISA_LANES;
    case WAVE_SHIFT_RIGHT:
        return lane > 0 ? lane - 1 : NO_LANE;
    case WAVE_ROTATE_RIGHT:
        return (lane + HRR_ISA_LANES - 1) % HRR_ISA_LANES;
    case ROW_MIRROR:
        return lane ^ (ROW - 1);
    case ROW_HALF_MIRROR:
        return lane ^ (ROW / 2 - 1);
    case BROADCAST_15:
        return lane >= ROW ? row_start - 1 : lane;
    case BROADCAST_31:
        return lane >= 2 * ROW ? 2 * ROW - 1 : lane;
    default:
        return BAD_CONTROL;
    }
}

/* RDNA dropped the controls that leave a row, and added ROW_XOR. */
bool hrr_isa_dpp_is_valid(const struct hrr_isa_architecture *architecture, uint32_t control)
{
    bool leaves_row = (control >= WAVE_SHIFT_LEFT && control < ROW_MIRROR) ||
                      control == BROADCAST_15 || control == BROADCAST_31;

    if (architecture->generation == 9 ? control >= ROW_XOR : leaves_row)
        return false;
    return source_lane((int)control, 0) != BAD_CONTROL;
}

uint64_t hrr_isa_dpp_permute(struct hrr_isa_wave *wave,
                             const struct hrr_isa_instruction *instruction, uint32_t *rows)
{
    const struct hrr_isa_dpp *dpp = &instruction->dpp;
    const struct hrr_isa_operand *source = &instruction->sources[0];
    uint64_t active = hrr_isa_exec(wave);
    uint64_t readable = dpp->reads_inactive ? wave->all_lanes : active;
    uint64_t written = 0;

    for (unsigned lane = 0; lane < wave->size; lane++) {
        int from = dpp->in_eights ? (int)(lane / 8 * 8 + (dpp->control >> (lane % 8 * 3) & 7))
                                  : source_lane((int)dpp->control, (int)lane);
        bool is_valid = from >= 0 && hrr_isa_bit(readable, (unsigned)from);

        for (unsigned word = 0; word < source->words; word++)
            rows[word * HRR_ISA_LANES + lane] =
                is_valid ? hrr_isa_row(wave, source->index + word)[from] : 0;
        if ((is_valid || dpp->zero_if_invalid) && hrr_isa_bit(dpp->row_mask, lane / ROW) &&
            hrr_isa_bit(dpp->bank_mask, lane % ROW / 4))
            written |= UINT64_C(1) << lane;
    }
    return written & active;
}
