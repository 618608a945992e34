/*
 * What instructions do. Each family of them has a table of meanings, beside its code. A meaning
 * knows no encoding, and serves every architecture and both wave sizes.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hrr_isa_instruction;
struct hrr_isa_wave;

/* A type decides how many registers an operand takes, and what its constants and modifiers mean. */
enum hrr_isa_type {
    NONE,
    U8,
    U16,
    F16,
    BF16,
    U32,
    I32,
    F32,
    U64,
    I64,
    F64,
    U16X2,
    F16X2,
    BF16X2,
    F32X2,
    MASK, /* scalar registers, with a bit for each lane */
    U96,
    U128,
    U192,
    U256,
    U512,
    U1024,
    /* These are only ever the elements of something wider. */
    I4,
    I8,
    FP4,
    FP6,
    BF6,
    FP8,
    BF8,
    XF32, /* a float of which only ten fraction bits count */
};

enum hrr_isa_meaning_flag {
    ACCUMULATES = 1 << 0,   /* the last source is the destination */
    SCC_NONZERO = 1 << 1,   /* SCC tells whether the result has a bit set */
    WRITES_EXEC = 1 << 2,   /* EXEC gets the condition */
    SCALAR_RESULT = 1 << 3, /* a vector instruction whose destination is a scalar register */
    KEEPS_HALF = 1 << 4, /* a 16-bit result leaves the rest of its register alone, even on GFX9 */
    LITERAL_B = 1 << 5,  /* the second source is a literal, and the third a register */
    LITERAL_C = 1 << 6,  /* the third source is a literal */
    READS_VCC = 1 << 7,  /* VCC is a fourth source */
    FLUSHES = 1 << 8,    /* 32-bit subnormals count as zero in every mode */
    MIXED = 1 << 9,      /* op_sel_hi says which sources are halves */
    SIGN_EXTENDS = 1 << 10, /* a load of a signed byte or short */
    LOW_HALF = 1 << 11,     /* a transfer of bits 0 to 15 of a register */
    HIGH_HALF = 1 << 12,    /* a transfer of bits 16 to 31 */
    ATOMIC = 1 << 13,       /* it returns the old value only when asked to */
    MATRIX = 1 << 14,       /* its types are those of elements, and its variant is its shape */
    SPARSE = 1 << 15,       /* half of A is zeros, and the fourth source says which half */
    FROM_ACCUMULATOR = 1 << 16,
    TO_ACCUMULATOR = 1 << 17,
    READS_BITS = 1 << 18,      /* it sees subnormals in every mode */
    WHOLE_RESULT = 1 << 19,    /* SDWA applies only to the source */
    ANY_TYPE = 1 << 20,        /* its sources may be floats, and have their modifiers */
    TO_LDS = 1 << 21,          /* a load whose destination is always LDS */
    CHOOSES_SIGNS = 1 << 22,   /* neg is a fourth source, which says which sources are signed */
    CHOOSES_FORMATS = 1 << 23, /* cbsz and blgp give the types of A and B */
    TRUTH_TABLE = 1 << 24,     /* the bits of its modifiers are a fourth source */
    FETCHES_LANES = 1 << 25,   /* op_sel holds DPP's fi and bound_ctrl */
    SCALES_NEXT = 1 << 26,     /* the first part of a matrix instruction that has scales */
    WAVE_SYNC = 1 << 27,       /* it uses GDS, and keeps a datum where the address would be */
    CARRIES = 1 << 28,         /* a sum with a carry out, which has a faster handler */
    COPIES = 1 << 29,          /* and so has a plain copy of a word */
    WRITES_SOURCE = 1 << 30,   /* its first source and its destination exchange values */
};

typedef void hrr_isa_handler(struct hrr_isa_wave *wave,
                             const struct hrr_isa_instruction *instruction);

/* Sources arrive extended to 64 bits, as their types say. */
typedef uint64_t hrr_isa_scalar_function(uint64_t a, uint64_t b, bool scc);

/* Computes every lane of the wave. Each pointer is to a row, or to two rows for 64 bits. */
typedef void hrr_isa_lane_function(const struct hrr_isa_wave *wave, uint32_t *result,
                                   const uint32_t *a, const uint32_t *b, const uint32_t *c,
                                   const uint32_t *d);

struct hrr_isa_meaning {
    const char *name; /* a mnemonic that has it. synonym.c lists any others */
    uint8_t types[4]; /* of the destination, then of the sources */
    hrr_isa_handler *run;
    uint32_t flags;
    uint32_t variant; /* tells apart the meanings that share a handler */

    hrr_isa_scalar_function *scalar;
    hrr_isa_scalar_function *scc;

    hrr_isa_lane_function *lanes;
    hrr_isa_lane_function *saturating; /* replaces `lanes` when an integer result is clamped */
    /* A lane's bit in the mask that it writes is set if this shares a bit with `variant`. */
    hrr_isa_lane_function *condition;
};

struct hrr_isa_synonym {
    const char *name;
    const char *meaning;
};

/* Each table ends with a row that has no name. */
extern const struct hrr_isa_meaning hrr_isa_scalar_meanings[];
extern const struct hrr_isa_meaning hrr_isa_relative_meanings[];
extern const struct hrr_isa_meaning hrr_isa_hardware_register_meanings[];
extern const struct hrr_isa_meaning hrr_isa_control_meanings[];
extern const struct hrr_isa_meaning hrr_isa_scalar_memory_meanings[];
extern const struct hrr_isa_meaning hrr_isa_integer_meanings[];
extern const struct hrr_isa_meaning hrr_isa_bit_meanings[];
extern const struct hrr_isa_meaning hrr_isa_float_meanings[];
extern const struct hrr_isa_meaning hrr_isa_extreme_meanings[];
extern const struct hrr_isa_meaning hrr_isa_compare_meanings[];
extern const struct hrr_isa_meaning hrr_isa_cross_lane_meanings[];
extern const struct hrr_isa_meaning hrr_isa_convert_meanings[];
extern const struct hrr_isa_meaning hrr_isa_transcendental_meanings[];
extern const struct hrr_isa_meaning hrr_isa_divide_meanings[];
extern const struct hrr_isa_meaning hrr_isa_dot_meanings[];
extern const struct hrr_isa_meaning hrr_isa_packed_meanings[];
extern const struct hrr_isa_meaning hrr_isa_memory_meanings[];
extern const struct hrr_isa_meaning hrr_isa_lds_meanings[];
extern const struct hrr_isa_meaning hrr_isa_minifloat_meanings[];
extern const struct hrr_isa_meaning hrr_isa_matrix_meanings[];
extern const struct hrr_isa_meaning hrr_isa_image_meanings[];
extern const struct hrr_isa_synonym hrr_isa_synonyms[];

/* Returns NULL if we lack the instruction. */
const struct hrr_isa_meaning *hrr_isa_meaning_find(const char *mnemonic);

/* A mask has those of the longer wave. */
unsigned hrr_isa_type_bits(enum hrr_isa_type type);

static inline uint8_t hrr_isa_type_words(enum hrr_isa_type type)
{
    return (uint8_t)((hrr_isa_type_bits(type) + 31) / 32);
}

static inline bool hrr_isa_type_is_half(enum hrr_isa_type type)
{
    return type == U16 || type == F16 || type == BF16;
}

/* These are the types to which MODE, omod and a clamp to [0, 1] apply. */
static inline bool hrr_isa_type_is_float(enum hrr_isa_type type)
{
    return type == F16 || type == F32 || type == F64 || type == F32X2;
}
