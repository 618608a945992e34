/* The processors that we can be. */
#include "softgpu/isa/isa.h"

#define KIB 1024

#define CDNA                                                                                       \
    .wave_size = 64, .simds_per_unit = 4, .waves_per_simd = 8, .units_per_group = 1,               \
    .vgpr_bytes_per_unit = 512 * KIB, .has_features = true

const struct hrr_isa_processor hrr_isa_processors[] = {
    {"gfx90a", HRR_ISA_GFX90A, 90010, 0x740f, 64 * KIB, .has_images = true, CDNA},
    {"gfx942", HRR_ISA_GFX942, 90402, 0x74a1, 64 * KIB, .has_images = false, CDNA},
    {0},
};
