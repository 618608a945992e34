/* Who else an instruction concerns, as its cache controls tell. See LLVM's AMDGPU memory model. */
#include "softgpu/isa/decoder.h"

/* Values of gfx12's scope field. */
enum {
    DEVICE = 2,
    SYSTEM = 3,
};

static enum hrr_isa_scope named_scope(uint32_t field)
{
    if (field == SYSTEM)
        return HRR_ISA_SYSTEM_SCOPE;
    return field == DEVICE ? HRR_ISA_AGENT_SCOPE : HRR_ISA_NO_SCOPE;
}

static enum hrr_isa_scope scope_of_access(const struct hrr_isa_decoder *decoder)
{
    const struct hrr_isa_architecture *architecture = decoder->architecture;
    bool is_buffer = decoder->instruction->encoding == MUBUF;
    uint32_t word = decoder->words[0];
    bool glc = hrr_isa_bit(word, is_buffer || architecture->generation == 11 ? 14 : 16);
    bool sc1 = hrr_isa_bit(word, is_buffer ? 15 : 25);
    bool nt = hrr_isa_bit(word, 17);

    if (architecture->generation == 12)
        return named_scope(hrr_isa_bits(decoder->words[1], 19, 18));
    if (!hrr_isa_has_operands(decoder->instruction->meaning))
        return !architecture->has_scope_bits || (glc && sc1) ? HRR_ISA_SYSTEM_SCOPE
                                                             : HRR_ISA_NO_SCOPE;
    /* RCCL polls with nontemporal loads, which have nt, and before gfx942 glc. */
    return (architecture->has_scope_bits ? sc1 || nt : glc) ? HRR_ISA_AGENT_SCOPE
                                                            : HRR_ISA_NO_SCOPE;
}

static enum hrr_isa_scope scope_of_scalar_access(const struct hrr_isa_decoder *decoder)
{
    unsigned generation = decoder->architecture->generation;

    if (generation == 12)
        return named_scope(hrr_isa_bits(decoder->words[0], 22, 21));
    return hrr_isa_bit(decoder->words[0], generation == 11 ? 14 : 16) ? HRR_ISA_AGENT_SCOPE
                                                                      : HRR_ISA_NO_SCOPE;
}

enum hrr_isa_scope hrr_isa_decode_scope(const struct hrr_isa_decoder *decoder)
{
    const struct hrr_isa_instruction *instruction = decoder->instruction;

    if (instruction->meaning->flags & (ATOMIC | WAVE_SYNC))
        return HRR_ISA_AGENT_SCOPE;
    switch (instruction->encoding) {
    case FLAT:
    case GLOBAL:
    case MUBUF:
        return scope_of_access(decoder);
    case SMEM:
        return scope_of_scalar_access(decoder);
    default:
        return HRR_ISA_NO_SCOPE;
    }
}
