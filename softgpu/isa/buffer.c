#include "softgpu/isa/buffer.h"

struct hrr_isa_buffer hrr_isa_buffer_read(const uint32_t descriptor[4])
{
    return (struct hrr_isa_buffer){.base = (uint64_t)hrr_isa_bits(descriptor[1], 15, 0) << 32 |
                                           descriptor[0],
                                   .stride = hrr_isa_bits(descriptor[1], 29, 16),
                                   .is_swizzled = hrr_isa_bit(descriptor[1], 31),
                                   .records = descriptor[2],
                                   .adds_lane = hrr_isa_bit(descriptor[3], 23)};
}

/* `offset` includes the scalar one: rocBLAS's kernels count on that at the edges of a matrix. */
static bool is_inside(const struct hrr_isa_buffer *buffer, uint32_t index, uint64_t offset,
                      uint32_t size, bool has_index)
{
    if (buffer->stride != 0 && has_index)
        return index < buffer->records;
    return offset + size <= buffer->records;
}

bool hrr_isa_buffer_addresses(struct hrr_isa_wave *wave,
                              const struct hrr_isa_instruction *instruction, uint32_t skip,
                              uint32_t size, struct hrr_isa_addresses *addresses)
{
    const struct hrr_isa_addressing *form = &instruction->addressing;
    struct hrr_isa_buffer buffer =
        hrr_isa_buffer_read(&wave->sgprs[instruction->sources[HRR_ISA_BASE].index]);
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
    for (unsigned lane = 0; lane < HRR_ISA_LANES; lane++) {
        uint32_t index = (form->has_index ? indices[lane] : 0) + (buffer.adds_lane ? lane : 0);
        uint32_t offset = (form->has_offset ? offsets[lane] : 0) + (uint32_t)form->offset;

        if (buffer.is_swizzled) {
            /* Scratch. Its base and scalar offset count the bytes of all lanes together. */
            addresses->of[lane] =
                HRR_ISA_PRIVATE_APERTURE + (uint32_t)(base / HRR_ISA_LANES + offset + skip);
            continue;
        }
        addresses->of[lane] = base + (uint64_t)index * buffer.stride + offset + skip;
        if (!is_inside(&buffer, index, scalar_offset + offset, skip + size,
                       form->has_index || buffer.adds_lane))
            addresses->lanes &= ~(UINT64_C(1) << lane);
    }
    return true;
}
