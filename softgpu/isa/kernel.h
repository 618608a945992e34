/* The kernel descriptor, to which the symbol NAME.kd points. */
#pragma once

#include <stdint.h>

struct hsa_kernel_descriptor {
    uint32_t group_segment_size;
    uint32_t private_segment_size;
    uint32_t kernarg_size;
    uint32_t reserved_0;
    uint64_t entry_offset;
    uint32_t reserved_1[5];
    uint32_t resources_3;
    uint32_t resources_1;
    uint32_t resources_2;
    uint16_t properties;
    uint16_t kernarg_preload;
    uint32_t reserved_2;
};

_Static_assert(sizeof(struct hsa_kernel_descriptor) == 64, "the size of a descriptor");
