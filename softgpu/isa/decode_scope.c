/* Who else an instruction concerns, as its cache controls tell. See LLVM's AMDGPU memory model. */
#include "softgpu/isa/decoder.h"

static enum hrr_isa_scope scope_of_access(const struct hrr_isa_decoder *decoder, unsigned glc_bit,
                                          unsigned sc1_bit)
{
    const struct hrr_isa_opcode *opcode = decoder->instruction->opcode;
    bool glc = hrr_isa_bit(decoder->first, glc_bit);
    bool sc1 = hrr_isa_bit(decoder->first, sc1_bit);
    bool is_nontemporal = hrr_isa_bit(decoder->first, 17);
    bool tells_scope = decoder->arch == HRR_ISA_GFX942;

    if (opcode->flags & ATOMIC)
        return HRR_ISA_AGENT_SCOPE;
    if (opcode->types[1 + HRR_ISA_ADDRESS] == NONE)
        return !tells_scope || (glc && sc1) ? HRR_ISA_SYSTEM_SCOPE : HRR_ISA_NO_SCOPE;
    return (tells_scope ? sc1 : glc && !is_nontemporal) ? HRR_ISA_AGENT_SCOPE : HRR_ISA_NO_SCOPE;
}

enum hrr_isa_scope hrr_isa_decode_scope(const struct hrr_isa_decoder *decoder)
{
    const struct hrr_isa_instruction *instruction = decoder->instruction;

    switch (instruction->encoding) {
    case FLAT:
    case GLOBAL:
        return scope_of_access(decoder, 16, 25);
    case MUBUF:
        return scope_of_access(decoder, 14, 15);
    case SMEM:
        return instruction->opcode->flags & ATOMIC || hrr_isa_bit(decoder->first, 16)
                   ? HRR_ISA_AGENT_SCOPE
                   : HRR_ISA_NO_SCOPE;
    case DS: /* only the global barrier has the GDS bit */
        return hrr_isa_bit(decoder->first, 16) ? HRR_ISA_AGENT_SCOPE : HRR_ISA_NO_SCOPE;
    default:
        return HRR_ISA_NO_SCOPE;
    }
}
