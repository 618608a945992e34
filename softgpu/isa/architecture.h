/* How the instruction sets differ, beyond their opcodes and the places of their fields. */
#pragma once

#include "softgpu/isa/opcode.h"

enum hrr_isa_accumulators {
    HRR_ISA_NO_ACCUMULATORS,
    HRR_ISA_MATRIX_ACCUMULATORS,  /* matrix instructions must use them, and memory ones cannot */
    HRR_ISA_UNIFIED_ACCUMULATORS, /* both may, and a kernel splits one file between the two kinds */
};

struct hrr_isa_architecture {
    enum hrr_isa_arch id;
    unsigned generation; /* the 9 of gfx942. It decides the encodings */
    const struct hrr_isa_opcodes *opcodes;
    uint32_t max_lds;
    uint32_t lds_granule;
    enum hrr_isa_accumulators accumulators;
    bool packs_work_item_ids;     /* into v0, where others use a register for each axis */
    bool has_workgroup_id_ttmps;  /* kernels read their workgroup's id from trap registers */
    bool has_scratch_vector_bit;  /* a scratch address may add a vector and a scalar register */
    bool has_scope_bits;          /* sc0 and sc1, in the places of glc and scc */
    bool has_write_back;          /* an instruction that a release to the host must run */
    bool keeps_halves;            /* every 16-bit result leaves the rest of its register alone */
    bool names_halves;            /* any 16-bit operand may be the high half of its register */
    bool permutes_within_halves;  /* ds_permute and ds_bpermute do not cross from lane 31 to 32 */
    bool flushes_products;        /* 16-bit dot and matrix products take subnormals as zero */
    bool negates_double_matrices; /* with the bits of blgp */
    bool repeats_matrix_sources;  /* every 16 lanes hold the whole of A and B */
    bool has_finite_float8;       /* its 8-bit floats have no infinity or -0, and 0x80 is NaN */
    bool always_clamps_nan;       /* MODE has neither the DX10_CLAMP bit nor the IEEE one */
};

const struct hrr_isa_architecture *hrr_isa_architecture(enum hrr_isa_arch arch);

/* Returns NULL if the architecture has no such opcode. */
const char *hrr_isa_opcode_name(enum hrr_isa_arch arch, uint32_t code);
