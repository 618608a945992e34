/* A decoded instruction: what the decoder hands to the families. */
#pragma once

#include "softgpu/isa/meaning.h"
#include "softgpu/isa/opcode.h"

/* Registers with names. The decoder gives them these numbers on every architecture. */
enum {
    HRR_ISA_VCC = 106,
    HRR_ISA_M0 = 124,
    HRR_ISA_EXEC = 126,
    HRR_ISA_NULL = 128, /* a pair that takes the results that nobody wants */
    HRR_ISA_VCCZ = 251,
    HRR_ISA_EXECZ = 252,
    HRR_ISA_SCC = 253,
};

/* Accumulator registers are vector registers from this index up. */
#define HRR_ISA_FIRST_ACCUMULATOR 256
/* No kernel can name this one. It carries a value from one part of an instruction to the next. */
#define HRR_ISA_SPARE_VGPR 512

enum hrr_isa_operand_kind {
    HRR_ISA_ABSENT, /* reads as zero */
    HRR_ISA_CONSTANT,
    HRR_ISA_SGPR,
    HRR_ISA_VGPR,
    HRR_ISA_STATUS_BIT, /* VCCZ, EXECZ or SCC */
};

/* What a result that is narrower than its register does to the other bits. SDWA's values. */
enum hrr_isa_unused_bits {
    HRR_ISA_PAD,
    HRR_ISA_SIGN_EXTEND,
    HRR_ISA_PRESERVE,
};

struct hrr_isa_operand {
    uint64_t value; /* of a constant */
    uint16_t index; /* of the first register, or the code of a constant */
    uint8_t kind;
    uint8_t type;
    uint8_t words;
    uint8_t field_shift; /* the byte or half that SDWA or op_sel chose */
    uint8_t field_bits;  /* 0 for the whole register */
    bool sign_extend;
    bool absolute;
    bool negate;
    bool widens;      /* a half that the meaning takes as a float */
    bool is_arranged; /* a pair whose halves the instruction's packing moves or negates */
};

static inline bool hrr_isa_operand_is_modified(const struct hrr_isa_operand *operand)
{
    return operand->field_bits || operand->absolute || operand->negate || operand->is_arranged;
}

/* Makes it name a later register. Returns false if it is none, or would leave those of its kind. */
static inline bool hrr_isa_operand_move(struct hrr_isa_operand *operand, uint32_t distance)
{
    uint64_t end = (uint64_t)operand->index % HRR_ISA_FIRST_ACCUMULATOR + distance + operand->words;

    operand->index = (uint16_t)(operand->index + distance);
    if (operand->kind == HRR_ISA_SGPR)
        return end <= HRR_ISA_NULL;
    return operand->kind == HRR_ISA_VGPR && end <= HRR_ISA_FIRST_ACCUMULATOR;
}

struct hrr_isa_dpp {
    bool enabled;
    bool in_eights; /* DPP8: `control` has three bits for each of eight lanes */
    bool zero_if_invalid;
    bool reads_inactive; /* fi */
    uint32_t control;
    uint8_t row_mask;
    uint8_t bank_mask;
};

/* Bit N of each is about source N. */
struct hrr_isa_packing {
    uint8_t select_low; /* op_sel */
    uint8_t select_high;
    uint8_t negate_low;
    uint8_t negate_high;
};

struct hrr_isa_matrix_controls {
    uint8_t broadcast_size;  /* cbsz */
    uint8_t broadcast_block; /* abid */
    uint8_t lane_pattern;    /* blgp */
};

#define HRR_ISA_MAX_COORDINATES 4

struct hrr_isa_addressing {
    int32_t offset;
    bool has_index; /* buffers: what the address registers hold */
    bool has_offset;
    bool to_lds;
    uint8_t channels; /* images: dmask */
    bool unnormalized;
    uint8_t coordinates[HRR_ISA_MAX_COORDINATES]; /* the register of each */
};

/* What the sources of a memory instruction are. */
enum {
    HRR_ISA_ADDRESS,
    HRR_ISA_DATA,
    HRR_ISA_BASE,  /* a scalar address or a descriptor. For LDS, the second datum */
    HRR_ISA_EXTRA, /* a scalar offset or a sampler */
};

/* Who an access or a fence deals with beyond its workgroup. If code does not tell, the wider. */
enum hrr_isa_scope {
    HRR_ISA_NO_SCOPE,
    HRR_ISA_AGENT_SCOPE,
    HRR_ISA_SYSTEM_SCOPE,
};

/* Where a vector instruction without modifiers finds its rows: in bytes from the wave's start. */
struct hrr_isa_places {
    uint32_t destination;
    uint32_t sources[4];
    uint32_t scalars; /* bit N says that source N must be spread there first */
};

struct hrr_isa_instruction {
    hrr_isa_handler *run; /* never NULL: what we lack gets a handler that refuses it */
    const struct hrr_isa_meaning *meaning; /* NULL if we lack it */
    struct hrr_isa_places places;

    const char *name; /* the architecture's mnemonic, or NULL if it has no such opcode */
    enum hrr_isa_encoding encoding;
    uint32_t first_word;
    uint8_t size; /* 0 in every part of an instruction but the last */
    struct hrr_isa_operand destination;
    struct hrr_isa_operand sources[4];

    /* Vector ALU. */
    struct hrr_isa_operand mask_destination;
    bool is_plain; /* no modifier applies to a source or to the result */
    bool clamp;
    uint8_t output_scale; /* omod */
    uint8_t unused_bits;
    struct hrr_isa_dpp dpp;
    struct hrr_isa_packing packing;
    struct hrr_isa_matrix_controls matrix;

    struct hrr_isa_addressing addressing;
    enum hrr_isa_scope scope;
};

#define HRR_ISA_MAX_WORDS 4
#define HRR_ISA_MAX_PARTS 3

/*
 * Decodes the instruction that `words` start with. Any bits decode to something. Returns how many
 * parts it has, to be run in order: one, unless it does two things at once.
 */
unsigned hrr_isa_decode(enum hrr_isa_arch arch, unsigned wave_size,
                        const uint32_t words[HRR_ISA_MAX_WORDS],
                        struct hrr_isa_instruction parts[HRR_ISA_MAX_PARTS]);

/* Bits `high` down to `low` of a word, as the manuals write them. */
static inline uint32_t hrr_isa_bits(uint32_t word, unsigned high, unsigned low)
{
    return (word >> low) & (UINT32_MAX >> (31 - high + low));
}

static inline bool hrr_isa_bit(uint64_t word, unsigned position)
{
    return (word >> position) & 1;
}

static inline int64_t hrr_isa_sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}
