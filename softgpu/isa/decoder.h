/* What the decoders of the encodings share. */
#pragma once

#include "softgpu/isa/instruction.h"

/* Codes of a source operand. */
enum {
    HRR_ISA_SOURCE_SDWA = 249,
    HRR_ISA_SOURCE_DPP = 250,
    HRR_ISA_SOURCE_LITERAL = 255,
    HRR_ISA_SOURCE_VGPR = 256,
};

struct hrr_isa_decoder {
    enum hrr_isa_arch arch;
    uint32_t first;
    uint32_t second;
    bool second_is_taken; /* by the encoding, so it cannot be a literal */
    bool refused;         /* a form that is invalid, or that we lack */
    struct hrr_isa_instruction *instruction;
};

/* Sets the instruction's opcode, encoding and size. Returns NULL if it has no handler. */
const struct hrr_isa_opcode *hrr_isa_decode_opcode(struct hrr_isa_decoder *decoder,
                                                   enum hrr_isa_encoding encoding, uint32_t number,
                                                   uint8_t size);

/* Each of these gives an absent operand for the type NONE. */
struct hrr_isa_operand hrr_isa_decode_source(struct hrr_isa_decoder *decoder, uint32_t code,
                                             enum hrr_isa_type type);
struct hrr_isa_operand hrr_isa_decode_sgpr(struct hrr_isa_decoder *decoder, uint32_t index,
                                           enum hrr_isa_type type);
struct hrr_isa_operand hrr_isa_decode_vgpr(struct hrr_isa_decoder *decoder, uint32_t index,
                                           bool is_accumulator, enum hrr_isa_type type);

void hrr_isa_decode_short_vector(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_vop3(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_vop3p(struct hrr_isa_decoder *decoder);

enum hrr_isa_scope hrr_isa_decode_scope(const struct hrr_isa_decoder *decoder);
void hrr_isa_decode_smem(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_ds(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_flat(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_mubuf(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_mimg(struct hrr_isa_decoder *decoder);
