#include "softgpu/isa/architecture.h"

#define USUAL_LDS .max_lds = 64 * 1024, .lds_granule = 512
#define CDNA_2                                                                                     \
    .accumulators = HRR_ISA_UNIFIED_ACCUMULATORS, .packs_work_item_ids = true,                     \
    .has_write_back = true
#define CDNA_3                                                                                     \
    CDNA_2, .has_scope_bits = true, .has_scratch_vector_bit = true, .negates_double_matrices = true
#define RDNA_2 USUAL_LDS, .keeps_halves = true
#define RDNA_3                                                                                     \
    RDNA_2, .packs_work_item_ids = true, .has_scratch_vector_bit = true, .names_halves = true

/* In the order of enum hrr_isa_arch. */
static const struct hrr_isa_architecture architectures[] = {
    {HRR_ISA_GFX906, 9, hrr_isa_gfx9_opcodes, USUAL_LDS},
    {HRR_ISA_GFX908, 9, hrr_isa_gfx9_opcodes, USUAL_LDS,
     .accumulators = HRR_ISA_MATRIX_ACCUMULATORS},
    {HRR_ISA_GFX90A, 9, hrr_isa_gfx9_opcodes, USUAL_LDS, CDNA_2, .flushes_products = true},
    {HRR_ISA_GFX942, 9, hrr_isa_gfx9_opcodes, USUAL_LDS, CDNA_3, .has_finite_float8 = true},
    {HRR_ISA_GFX950, 9, hrr_isa_gfx9_opcodes, .max_lds = 160 * 1024, .lds_granule = 1280, CDNA_3},
    {HRR_ISA_GFX1030, 10, hrr_isa_gfx10_opcodes, RDNA_2, .permutes_within_halves = true},
    {HRR_ISA_GFX1100, 11, hrr_isa_gfx11_opcodes, RDNA_3, .permutes_within_halves = true,
     .repeats_matrix_sources = true},
    {HRR_ISA_GFX1150, 11, hrr_isa_gfx11_opcodes, RDNA_3, .permutes_within_halves = true,
     .repeats_matrix_sources = true},
    {HRR_ISA_GFX1200, 12, hrr_isa_gfx11_opcodes, RDNA_3, .has_workgroup_id_ttmps = true,
     .always_clamps_nan = true, .has_write_back = true},
};

const struct hrr_isa_architecture *hrr_isa_architecture(enum hrr_isa_arch arch)
{
    return &architectures[arch];
}

const char *hrr_isa_opcode_name(enum hrr_isa_arch arch, uint32_t code)
{
    for (const struct hrr_isa_opcodes *row = architectures[arch].opcodes; row->names; row++) {
        if (code - row->first_code < row->count && row->archs >> arch & 1)
            return row->names[code - row->first_code];
    }
    return NULL;
}
