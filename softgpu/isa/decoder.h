/* What the decoders of the encodings share. */
#pragma once

#include "softgpu/isa/architecture.h"
#include "softgpu/isa/instruction.h"

/* Codes of a source operand. */
enum {
    HRR_ISA_SOURCE_DPP8 = 233,
    HRR_ISA_SOURCE_DPP8_INACTIVE = 234,
    HRR_ISA_SOURCE_SDWA = 249,
    HRR_ISA_SOURCE_DPP = 250,
    HRR_ISA_SOURCE_LITERAL = 255,
    HRR_ISA_SOURCE_VGPR = 256,
};

struct hrr_isa_decoder {
    const struct hrr_isa_architecture *architecture;
    unsigned wave_size;
    const uint32_t *words;
    unsigned literal_word; /* where a literal would be, or 0 if there can be none */
    bool refused;          /* a form that is invalid, or that we lack */
    struct hrr_isa_instruction *instruction; /* the part that is being filled in */
};

/* Bits of an instruction, counted through all its words. A field of width 0 reads as zero. */
struct hrr_isa_field {
    uint8_t low;
    uint8_t width;
};

/* clang-format off */
#define BITS(high, low) {(low), (high) - (low) + 1}
#define BIT(position) {(position), 1}
/* clang-format on */

static inline uint32_t hrr_isa_field(const struct hrr_isa_decoder *decoder,
                                     struct hrr_isa_field field)
{
    return decoder->words[field.low / 32] >> field.low % 32 & ((1U << field.width) - 1);
}

static inline int32_t hrr_isa_signed_field(const struct hrr_isa_decoder *decoder,
                                           struct hrr_isa_field field)
{
    return (int32_t)hrr_isa_sign_extend(hrr_isa_field(decoder, field), field.width);
}

/* Sets the instruction's name, meaning, encoding and size. Returns NULL if we lack it. */
const struct hrr_isa_meaning *hrr_isa_decode_opcode(struct hrr_isa_decoder *decoder,
                                                    enum hrr_isa_encoding encoding, uint32_t number,
                                                    uint8_t size);

/* Makes what has been decoded a part of the instruction, and starts the next part. */
void hrr_isa_decode_next_part(struct hrr_isa_decoder *decoder);

/* decode_operand.c. Each of these gives an absent operand for the type NONE. */
struct hrr_isa_operand hrr_isa_decode_source(struct hrr_isa_decoder *decoder, uint32_t code,
                                             enum hrr_isa_type type);
struct hrr_isa_operand hrr_isa_decode_sgpr(struct hrr_isa_decoder *decoder, uint32_t code,
                                           enum hrr_isa_type type);
struct hrr_isa_operand hrr_isa_decode_vgpr(struct hrr_isa_decoder *decoder, uint32_t index,
                                           bool is_accumulator, enum hrr_isa_type type);
/* A value that the instruction holds in a field of its own. */
struct hrr_isa_operand hrr_isa_decode_immediate(uint32_t bits, enum hrr_isa_type type);
struct hrr_isa_operand hrr_isa_decode_spare_vgpr(void);
/* Whether the code names RDNA's null register, which reads as zero. */
bool hrr_isa_decode_is_null(const struct hrr_isa_decoder *decoder, uint32_t code);

/* decode_vector.c. The first decodes all of VOP1, VOP2 and VOPC. The rest serve other encodings. */
void hrr_isa_decode_short_vector(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_vector_destination(struct hrr_isa_decoder *decoder, uint32_t index);
/* Adds the sources that a short form implies, given its first two. */
void hrr_isa_decode_implied_sources(struct hrr_isa_decoder *decoder);
/* If `code` asks for DPP, decodes the first source and the controls from the instruction's end. */
bool hrr_isa_decode_dpp(struct hrr_isa_decoder *decoder, uint32_t code);
void hrr_isa_decode_select(struct hrr_isa_operand *operand, unsigned bits, unsigned position);
void hrr_isa_decode_to_accumulators(struct hrr_isa_decoder *decoder,
                                    struct hrr_isa_operand *operand);
/* What every vector form does last. */
void hrr_isa_decode_finish_vector(struct hrr_isa_decoder *decoder);

void hrr_isa_decode_scalar(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_vop3(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_vop3p(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_matrix(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_matrix_scales(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_dual(struct hrr_isa_decoder *decoder);

enum hrr_isa_scope hrr_isa_decode_scope(const struct hrr_isa_decoder *decoder);
void hrr_isa_decode_smem(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_ds(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_flat(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_mubuf(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_mtbuf(struct hrr_isa_decoder *decoder);
void hrr_isa_decode_mimg(struct hrr_isa_decoder *decoder);

/* The source field `position` of VOP3 and VOP3P. */
static inline uint32_t hrr_isa_long_source(const struct hrr_isa_decoder *decoder, unsigned position)
{
    return hrr_isa_bits(decoder->words[1], 9 * position + 8, 9 * position);
}

/* On RDNA a comparison that writes EXEC writes no other mask. */
static inline bool hrr_isa_decode_writes_mask(const struct hrr_isa_decoder *decoder)
{
    const struct hrr_isa_meaning *meaning = decoder->instruction->meaning;

    return meaning->condition &&
           (decoder->architecture->generation == 9 || !(meaning->flags & WRITES_EXEC));
}

/* Of memory instructions, cache controls have none. */
static inline bool hrr_isa_has_operands(const struct hrr_isa_meaning *meaning)
{
    return meaning && (meaning->types[0] != NONE || meaning->types[1 + HRR_ISA_DATA] != NONE);
}
