#include "softgpu/isa/buffer.h"

struct hrr_isa_buffer hrr_isa_buffer_read(const struct hrr_isa_wave *wave,
                                          const struct hrr_isa_instruction *instruction)
{
    const uint32_t *words = &wave->sgprs[instruction->sources[HRR_ISA_BASE].index];
    unsigned generation = wave->architecture->generation;
    struct hrr_isa_buffer buffer = {
        .base = (uint64_t)hrr_isa_bits(words[1], 15, 0) << 32 | words[0],
        .stride = hrr_isa_bits(words[1], 29, 16),
        .is_swizzled = hrr_isa_bits(words[1], 31, generation < 11 ? 31 : 30),
        .records = words[2],
        .bounds = hrr_isa_bits(words[3], 29, 28),
        .adds_lane = hrr_isa_bit(words[3], 23)};

    if (generation == 9)
        buffer.bounds = buffer.stride && (instruction->addressing.has_index || buffer.adds_lane)
                            ? HRR_ISA_INDEX
                            : HRR_ISA_OFFSET;
    return buffer;
}

/* HRR_ISA_OFFSET counts the scalar offset: rocBLAS relies on that at the edges of a matrix. */
static bool is_inside(const struct hrr_isa_buffer *buffer, uint32_t index, uint64_t end,
                      uint64_t scalar_offset)
{
    switch (buffer->bounds) {
    case HRR_ISA_INDEX_OR_STRIDE:
        return index < buffer->records && end <= buffer->stride;
    case HRR_ISA_INDEX:
        return index < buffer->records;
    case HRR_ISA_EMPTINESS:
        return buffer->records != 0;
    default:
        return scalar_offset + end <= buffer->records;
    }
}

bool hrr_isa_buffer_addresses(struct hrr_isa_wave *wave,
                              const struct hrr_isa_instruction *instruction, uint32_t skip,
                              uint32_t size, struct hrr_isa_addresses *addresses)
{
    const struct hrr_isa_addressing *form = &instruction->addressing;
    struct hrr_isa_buffer buffer = hrr_isa_buffer_read(wave, instruction);
    uint64_t scalar_offset = hrr_isa_read_scalar(wave, &instruction->sources[HRR_ISA_EXTRA]);
    uint64_t base = buffer.base + scalar_offset;
    const uint32_t *indices = hrr_isa_row(wave, instruction->sources[HRR_ISA_ADDRESS].index);
    const uint32_t *offsets = form->has_index ? indices + HRR_ISA_LANES : indices;

    if (buffer.is_swizzled && (!buffer.adds_lane || form->has_index)) {
        hrr_isa_refuse(wave, instruction);
        return false;
    }
    addresses->lanes = hrr_isa_exec(wave);
    addresses->has_apertures = buffer.is_swizzled;
    for (unsigned lane = 0; lane < wave->size; lane++) {
        uint32_t index = (form->has_index ? indices[lane] : 0) + (buffer.adds_lane ? lane : 0);
        uint32_t offset = (form->has_offset ? offsets[lane] : 0) + (uint32_t)form->offset;

        if (buffer.is_swizzled) {
            /* Scratch. Its base and scalar offset count the bytes of all lanes together. */
            addresses->of[lane] =
                HRR_ISA_PRIVATE_APERTURE + (uint32_t)(base / wave->size + offset + skip);
            continue;
        }
        addresses->of[lane] = base + (uint64_t)index * buffer.stride + offset + skip;
        if (!is_inside(&buffer, index, (uint64_t)offset + skip + size, scalar_offset))
            addresses->lanes &= ~(UINT64_C(1) << lane);
    }
    return true;
}
