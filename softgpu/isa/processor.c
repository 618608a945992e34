/* The processors that we can be. */
#include "softgpu/isa/isa.h"

#define KIB 1024

#define GFX9(waves, vgpr_kib)                                                                      \
    .wave_size = 64, .simds_per_unit = 4, .waves_per_simd = (waves), .units_per_group = 1,         \
    .vgpr_bytes_per_unit = KIB * (vgpr_kib), .has_features = true
#define RDNA(vgpr_kib)                                                                             \
    .lds_size = 64 * KIB, .wave_size = 32, .simds_per_unit = 2, .waves_per_simd = 16,              \
    .units_per_group = 2, .vgpr_bytes_per_unit = KIB * (vgpr_kib), .has_images = true

const struct hrr_isa_processor hrr_isa_processors[] = {
    {"gfx90a", HRR_ISA_GFX90A, 90010, 0x740f, 64 * KIB, .has_images = true, GFX9(8, 512)},
    {"gfx906", HRR_ISA_GFX906, 90006, 0x66a1, 64 * KIB, .has_images = true, GFX9(10, 256)},
    {"gfx908", HRR_ISA_GFX908, 90008, 0x738c, 64 * KIB, .has_images = true, GFX9(10, 512)},
    {"gfx942", HRR_ISA_GFX942, 90402, 0x74a1, 64 * KIB, .has_images = false, GFX9(8, 512)},
    {"gfx950", HRR_ISA_GFX950, 90500, 0x75a0, 160 * KIB, .has_images = false, GFX9(8, 512)},
    {"gfx1030", HRR_ISA_GFX1030, 100300, 0x73bf, RDNA(256)},
    {"gfx1031", HRR_ISA_GFX1030, 100301, 0x73df, RDNA(256)},
    {"gfx1032", HRR_ISA_GFX1030, 100302, 0x73ff, RDNA(256)},
    {"gfx1100", HRR_ISA_GFX1100, 110000, 0x744c, RDNA(384)},
    {"gfx1101", HRR_ISA_GFX1100, 110001, 0x747e, RDNA(384)},
    {"gfx1102", HRR_ISA_GFX1100, 110002, 0x7480, RDNA(256)},
    {"gfx1103", HRR_ISA_GFX1100, 110003, 0x15bf, RDNA(256)},
    {"gfx1150", HRR_ISA_GFX1150, 110500, 0x150e, RDNA(256)},
    {"gfx1151", HRR_ISA_GFX1150, 110501, 0x1586, RDNA(384)},
    {"gfx1200", HRR_ISA_GFX1200, 120000, 0x7590, RDNA(384)},
    {"gfx1201", HRR_ISA_GFX1200, 120001, 0x7550, RDNA(384)},
    {0},
};
