/* GPU targets, and which code runs on which device. */
#pragma once

#include "common/code_object/elf.h"

/* For code, ANY means that it runs either way. For a device, that it lacks the feature. */
enum hrr_feature {
    HRR_FEATURE_ANY,
    HRR_FEATURE_OFF,
    HRR_FEATURE_ON,
};

struct hrr_target {
    char processor[32]; /* "gfx90a", or a family such as "gfx9-4-generic" */
    enum hrr_feature sramecc;
    enum hrr_feature xnack;
};

struct hrr_target_text {
    char text[64];
};

/*
 * Takes "gfx90a:sramecc+:xnack-", alone or after a triple, as HSA and bundles write it. For
 * anything else it returns false and leaves the processor empty.
 */
bool hrr_target_parse(const char *text, struct hrr_target *target);

/* From an ELF header. A processor that we do not know is named "unknown-0xNN". */
struct hrr_target hrr_target_of_elf(const struct hrr_elf *elf);

struct hrr_target_text hrr_target_format(const struct hrr_target *target);

/* Whether `device` runs `code`: the same processor or its family, and no feature at odds. */
bool hrr_target_runs(const struct hrr_target *device, const struct hrr_target *code);

/* The code object version, 2 to 6 at present. */
unsigned hrr_code_object_version(const struct hrr_elf *elf);
