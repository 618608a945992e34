#include "softgpu/isa/opcode.h"

#include "common/array.h"

#include <pthread.h>

static const struct hrr_isa_opcode *const families[] = {
    hrr_isa_scalar_opcodes,         hrr_isa_control_opcodes,    hrr_isa_scalar_memory_opcodes,
    hrr_isa_integer_opcodes,        hrr_isa_bit_opcodes,        hrr_isa_float_opcodes,
    hrr_isa_compare_opcodes,        hrr_isa_cross_lane_opcodes, hrr_isa_convert_opcodes,
    hrr_isa_transcendental_opcodes, hrr_isa_divide_opcodes,     hrr_isa_packed_opcodes,
    hrr_isa_memory_opcodes,         hrr_isa_lds_opcodes,        hrr_isa_missing_opcodes,
    hrr_isa_float8_opcodes,         hrr_isa_matrix_opcodes,     hrr_isa_image_opcodes,
};

static const struct hrr_isa_opcode *by_code[HRR_ISA_GFX942 + 1][HRR_ISA_CODE_COUNT];

static void index_families(void)
{
    for (size_t i = 0; i < HRR_COUNT(families); i++) {
        for (const struct hrr_isa_opcode *opcode = families[i]; opcode->name; opcode++) {
            if (!(opcode->flags & GFX942_ONLY))
                by_code[HRR_ISA_GFX90A][opcode->code] = opcode;
            if (!(opcode->flags & GFX90A_ONLY))
                by_code[HRR_ISA_GFX942][opcode->code] = opcode;
        }
    }
}

const struct hrr_isa_opcode *hrr_isa_opcode_find(enum hrr_isa_arch arch, uint32_t code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, index_families);
    return code < HRR_ISA_CODE_COUNT ? by_code[arch][code] : NULL;
}

uint8_t hrr_isa_type_words(enum hrr_isa_type type)
{
    static const uint8_t words[] = {
        [U16] = 1,  [F16] = 1,   [U32] = 1,   [I32] = 1,    [F32] = 1, [U64] = 2,
        [I64] = 2,  [F64] = 2,   [F32X2] = 2, [MASK] = 2,   [U96] = 3, [U128] = 4,
        [U256] = 8, [F64X4] = 8, [U512] = 16, [U1024] = 32,
    };

    return words[type];
}
