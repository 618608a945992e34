/* The opcode tables. Each family of instructions has one, beside the code that gives it meaning. */
#pragma once

#include "softgpu/isa/isa.h"

struct hrr_isa_instruction;
struct hrr_isa_wave;

/* An opcode's code is its encoding's base plus its number in AMD's manuals. */
enum hrr_isa_encoding {
    SOP2 = 0x000,
    SOPK = 0x080,
    SOP1 = 0x100,
    SOPC = 0x200,
    SOPP = 0x280,
    SMEM = 0x300,
    /* VOP3 numbers every vector instruction, so the other four lie inside it. */
    VOP3 = 0x400,
    VOPC = VOP3,
    VOP2 = VOP3 + 0x100,
    VOP1 = VOP3 + 0x140,
    VOP3P = VOP3 + 0x380,
    DS = 0x800,
    FLAT = 0x900,
    SCRATCH = 0x980,
    GLOBAL = 0xa00,
    MUBUF = 0xa80,
    MTBUF = 0xb00,
    MIMG = 0xb80,
    HRR_ISA_CODE_COUNT = 0xc00,
};

/* A type decides how many registers an operand takes, and what its constants and modifiers mean. */
enum hrr_isa_type {
    NONE,
    U16,
    F16,
    U32,
    I32,
    F32,
    U64,
    I64,
    F64,
    F32X2,
    F64X4,
    MASK, /* a pair of scalar registers, with a bit for each lane */
    U96,
    U128,
    U256,
    U512,
    U1024,
};

enum hrr_isa_opcode_flag {
    GFX90A_ONLY = 1 << 0,
    GFX942_ONLY = 1 << 1,
    ACCUMULATES = 1 << 2,   /* the last source is the destination */
    SCC_NONZERO = 1 << 3,   /* SCC tells whether the result has a bit set */
    WRITES_EXEC = 1 << 4,   /* EXEC gets the condition too */
    SCALAR_RESULT = 1 << 5, /* a vector instruction whose destination is a scalar register */
    KEEPS_HALF = 1 << 6,    /* a 16-bit result leaves the rest of its register alone */
    LITERAL_B = 1 << 7,     /* the second source is a literal, and the third a register */
    LITERAL_C = 1 << 8,     /* the third source is a literal */
    READS_VCC = 1 << 9,     /* VCC is a fourth source */
    FLUSHES = 1 << 10,      /* 32-bit subnormals count as zero in every mode */
    MIXED = 1 << 11,        /* op_sel_hi says which sources are halves */
    SIGN_EXTENDS = 1 << 12, /* a load of a signed byte or short */
    LOW_HALF = 1 << 13,     /* a transfer of bits 0 to 15 of a register */
    HIGH_HALF = 1 << 14,    /* a transfer of bits 16 to 31 */
    ATOMIC = 1 << 15,       /* it returns the old value only when asked to */
    MATRIX = 1 << 16,       /* VOP3P with the fields of a matrix instruction */
    FROM_ACCUMULATOR = 1 << 17,
    TO_ACCUMULATOR = 1 << 18,
    READS_BITS = 1 << 19,   /* it sees subnormals in every mode */
    NEGATES = 1 << 20,      /* blgp negates the sources */
    WHOLE_RESULT = 1 << 21, /* SDWA applies only to the source */
    ANY_TYPE = 1 << 22,     /* its sources may be floats, and have their modifiers */
    TO_LDS = 1 << 23,       /* a load whose destination is always LDS */
};

typedef void hrr_isa_handler(struct hrr_isa_wave *wave,
                             const struct hrr_isa_instruction *instruction);

/* Sources arrive extended to 64 bits, as their types say. */
typedef uint64_t hrr_isa_scalar_function(uint64_t a, uint64_t b, bool scc);

/* Computes all 64 lanes. Each pointer is to a row of 64 words, or to two rows for 64 bits. */
typedef void hrr_isa_lane_function(uint32_t *result, const uint32_t *const sources[4]);

struct hrr_isa_opcode {
    uint16_t code;
    const char *name;
    uint8_t types[4];     /* of the destination, then of the sources */
    hrr_isa_handler *run; /* NULL if we know only its name */
    uint32_t flags;
    uint32_t variant; /* tells apart the opcodes that share a handler */

    hrr_isa_scalar_function *scalar;
    hrr_isa_scalar_function *scc;

    hrr_isa_lane_function *lanes;
    hrr_isa_lane_function *saturating; /* replaces `lanes` when an integer result is clamped */
    /* A lane's bit in the mask that it writes is set if this shares a bit with `variant`. */
    hrr_isa_lane_function *condition;
};

/* Each table ends with a row that has no name. */
extern const struct hrr_isa_opcode hrr_isa_scalar_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_control_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_scalar_memory_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_integer_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_bit_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_float_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_compare_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_cross_lane_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_convert_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_transcendental_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_divide_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_packed_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_memory_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_lds_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_missing_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_float8_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_matrix_opcodes[];
extern const struct hrr_isa_opcode hrr_isa_image_opcodes[];

/* Returns NULL if the architecture has no such opcode. */
const struct hrr_isa_opcode *hrr_isa_opcode_find(enum hrr_isa_arch arch, uint32_t code);

uint8_t hrr_isa_type_words(enum hrr_isa_type type);

static inline bool hrr_isa_type_is_float(enum hrr_isa_type type)
{
    return type == F16 || type == F32 || type == F64 || type == F32X2;
}
