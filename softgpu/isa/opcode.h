/* From opcodes to mnemonics. What a mnemonic does is in meaning.h. */
#pragma once

#include "common/array.h"
#include "softgpu/isa/isa.h"

/* An opcode's code is its encoding's base plus its number in AMD's manuals. */
enum hrr_isa_encoding {
    SOP2 = 0x000,
    SOPK = 0x080,
    SOP1 = 0x100,
    SOPC = 0x200,
    SOPP = 0x280,
    SMEM = 0x300,
    VOPC = 0x400,
    VOP2 = 0x500,
    VOPD = 0x580,
    VOP1 = 0x600,
    VOP3 = 0x700, /* but for the long forms of the three above, which are not listed twice */
    VOP3P = 0xb00,
    VOP3PX2 = 0xb80,
    DS = 0xc00,
    FLAT = 0xd00,
    SCRATCH = 0xe00,
    GLOBAL = 0xf00,
    MUBUF = 0x1000,
    MTBUF = 0x1100,
    MIMG = 0x1200,
    HRR_ISA_CODE_COUNT = 0x1300,
};

/* Opcodes with consecutive numbers. */
struct hrr_isa_opcodes {
    uint16_t first_code;
    uint16_t archs; /* bit N is set if enum hrr_isa_arch's value N has them */
    uint16_t count;
    const char *const *names;
};

#define OPCODE_NAMES(...) ((const char *const[]){__VA_ARGS__})
#define OPCODES(first_code, archs, ...)                                                            \
    {                                                                                              \
        first_code, archs, HRR_COUNT(OPCODE_NAMES(__VA_ARGS__)), OPCODE_NAMES(__VA_ARGS__)         \
    }

/* Each lists every opcode, those that we lack too, and ends with a row that has no names. */
extern const struct hrr_isa_opcodes hrr_isa_gfx9_opcodes[];
extern const struct hrr_isa_opcodes hrr_isa_gfx10_opcodes[];
extern const struct hrr_isa_opcodes hrr_isa_gfx11_opcodes[];
