/* Tells the encodings apart. */
#include "softgpu/isa/decoder.h"
#include "softgpu/isa/vector.h"

/* The first row that an instruction's top bits match, in its generation, gives its encoding. */
static const struct prefix {
    uint16_t bits;
    uint8_t width;
    uint8_t first_generation;
    uint8_t last_generation;
    void (*decode)(struct hrr_isa_decoder *decoder);
} prefixes[] = {
    /* The scalar and vector ALUs. */
    {0x0, 1, 9, 12, hrr_isa_decode_short_vector},
    {0x2, 2, 9, 12, hrr_isa_decode_scalar},
    {0x1a7, 9, 9, 9, hrr_isa_decode_vop3p},
    {0xcc, 8, 10, 12, hrr_isa_decode_vop3p},
    {0x34, 6, 9, 9, hrr_isa_decode_vop3},
    {0x35, 6, 10, 12, hrr_isa_decode_vop3},
    {0x32, 6, 11, 12, hrr_isa_decode_dual},
    /* Memory. */
    {0x30, 6, 9, 9, hrr_isa_decode_smem},
    {0x3d, 6, 10, 12, hrr_isa_decode_smem},
    {0x36, 6, 9, 12, hrr_isa_decode_ds},
    {0x37, 6, 9, 11, hrr_isa_decode_flat},
    {0x3b, 6, 12, 12, hrr_isa_decode_flat},
    {0x38, 6, 9, 11, hrr_isa_decode_mubuf},
    {0x31, 6, 12, 12, hrr_isa_decode_mubuf},
    {0x3a, 6, 9, 11, hrr_isa_decode_mtbuf},
    {0x3c, 6, 9, 11, hrr_isa_decode_mimg},
    {0x34, 6, 12, 12, hrr_isa_decode_mimg},
    {0x39, 6, 12, 12, hrr_isa_decode_mimg},
};

unsigned hrr_isa_decode(enum hrr_isa_arch arch, unsigned wave_size,
                        const uint32_t words[HRR_ISA_MAX_WORDS],
                        struct hrr_isa_instruction parts[HRR_ISA_MAX_PARTS])
{
    struct hrr_isa_decoder decoder = {hrr_isa_architecture(arch), wave_size, words,
                                      .instruction = parts};
    unsigned generation = decoder.architecture->generation;
    uint8_t size = 0;

    parts[0] = (struct hrr_isa_instruction){.size = 4};
    for (const struct prefix *prefix = prefixes; prefix < prefixes + HRR_COUNT(prefixes);
         prefix++) {
        if (words[0] >> (32 - prefix->width) == prefix->bits &&
            generation >= prefix->first_generation && generation <= prefix->last_generation) {
            prefix->decode(&decoder);
            break;
        }
    }
    for (struct hrr_isa_instruction *part = parts; part <= decoder.instruction; part++) {
        size = GREATER(size, part->size);
        part->size = part == decoder.instruction ? size : 0;
        part->first_word = words[0];
        part->run = part->meaning && !decoder.refused ? hrr_isa_prepare(part) : hrr_isa_refuse;
    }
    if (parts == decoder.instruction && parts->run != hrr_isa_refuse)
        parts->scope = hrr_isa_decode_scope(&decoder);
    /* A fence has no operands, and orders nothing but its own wave's accesses. */
    if (parts->scope && (parts->encoding == DS || hrr_isa_has_operands(parts->meaning)))
        parts->run = hrr_isa_run_contact;
    return (unsigned)(decoder.instruction - parts) + 1;
}
