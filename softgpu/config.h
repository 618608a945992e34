/* The software GPU's settings. Environment variables carry them from a command to the library. */
#pragma once

#include "common/memory_check.h"
#include "softgpu/isa/isa.h"

#include <limits.h>

#define HRR_SOFTGPU_MAX_GPUS 64

struct hrr_softgpu_config {
    uint32_t gpus;
    const struct hrr_isa_processor *arch;
    bool sramecc;
    bool xnack;
    uint64_t memory; /* bytes on each GPU */
    uint32_t compute_units;
    uint32_t delay_us;
    uint32_t shuffle; /* 0, or which other order workgroups and waves run in */
    bool is_ordered;
    bool has_large_bar;
    bool inline_packets;
    char dump_folder[PATH_MAX]; /* empty for none */
};

/* The library's settings. They are read when it is first needed, and only `xnack` changes after
 * that: ROCr may set it as it starts. */
extern struct hrr_softgpu_config hrr_softgpu;

/* What a replayer has asked for beyond them. */
extern struct hrr_gpu_variation hrr_softgpu_variation;

struct hrr_softgpu_option {
    const char *name;     /* of the command's option */
    const char *variable; /* that carries it */
    bool has_value;       /* or else it is a switch, whose variable is 0 or 1 */
    bool (*parse)(struct hrr_softgpu_config *config, const char *text, struct hrr_error *error);
};

#define HRR_SOFTGPU_OPTION_COUNT 10
extern const struct hrr_softgpu_option hrr_softgpu_options[HRR_SOFTGPU_OPTION_COUNT];

/* Reads the environment. A variable that is unset or empty has its default. */
bool hrr_softgpu_config_load(struct hrr_softgpu_config *config, struct hrr_error *error);
