/* HSA's calls about agents: the CPU and each GPU. */
#pragma once

#include "softgpu/abi/system.h"

enum hsa_agent_attribute {
    HSA_AGENT_NAME = 0,
    HSA_AGENT_VENDOR = 1,
    HSA_AGENT_FEATURE = 2,
    HSA_AGENT_PROFILE = 4,
    HSA_AGENT_WAVE_SIZE = 6,
    HSA_AGENT_WORKGROUP_MAX_DIM = 7,
    HSA_AGENT_WORKGROUP_MAX_SIZE = 8,
    HSA_AGENT_GRID_MAX_DIM = 9,
    HSA_AGENT_GRID_MAX_SIZE = 10,
    HSA_AGENT_QUEUES_MAX = 12,
    HSA_AGENT_QUEUE_MIN_SIZE = 13,
    HSA_AGENT_QUEUE_MAX_SIZE = 14,
    HSA_AGENT_NODE = 16,
    HSA_AGENT_IS_GPU = 17,
    HSA_AGENT_CACHE_SIZES = 18,
    HSA_AGENT_EXTENSIONS = 20,
    HSA_AGENT_VERSION_MAJOR = 21,
    HSA_AGENT_VERSION_MINOR = 22,

    HSA_AGENT_IMAGE_1D_MAX = 0x3000,
    HSA_AGENT_IMAGE_1D_ARRAY_MAX = 0x3001,
    HSA_AGENT_IMAGE_BUFFER_MAX = 0x3002,
    HSA_AGENT_IMAGE_2D_MAX = 0x3003,
    HSA_AGENT_IMAGE_2D_ARRAY_MAX = 0x3004,
    HSA_AGENT_IMAGE_3D_MAX = 0x3007,
    HSA_AGENT_IMAGE_LAYERS_MAX = 0x3008,
    HSA_AGENT_READ_IMAGES_MAX = 0x3009,
    HSA_AGENT_WRITE_IMAGES_MAX = 0x300a,
    HSA_AGENT_SAMPLERS_MAX = 0x300b,
    HSA_AGENT_IMAGE_PITCH_ALIGNMENT = 0x300c,

    HSA_AGENT_CHIP_ID = 0xa000,
    HSA_AGENT_CACHE_LINE_SIZE = 0xa001,
    HSA_AGENT_COMPUTE_UNITS = 0xa002,
    HSA_AGENT_CLOCK_MHZ = 0xa003,
    HSA_AGENT_DRIVER_NODE = 0xa004,
    HSA_AGENT_PCI_LOCATION = 0xa006,
    HSA_AGENT_MEMORY_WIDTH = 0xa007,
    HSA_AGENT_MEMORY_CLOCK_MHZ = 0xa008,
    HSA_AGENT_PRODUCT_NAME = 0xa009,
    HSA_AGENT_WAVES_PER_UNIT = 0xa00a,
    HSA_AGENT_SIMDS_PER_UNIT = 0xa00b,
    HSA_AGENT_SHADER_ENGINES = 0xa00c,
    HSA_AGENT_ARRAYS_PER_ENGINE = 0xa00d,
    HSA_AGENT_FLUSH_REGISTERS = 0xa00e,
    HSA_AGENT_PCI_DOMAIN = 0xa00f,
    HSA_AGENT_HAS_COOPERATIVE_QUEUES = 0xa010,
    HSA_AGENT_UUID = 0xa011,
    HSA_AGENT_REVISION = 0xa012,
    HSA_AGENT_HAS_DIRECT_HOST_ACCESS = 0xa013,
    HSA_AGENT_COOPERATIVE_UNITS = 0xa014,
    HSA_AGENT_FREE_MEMORY = 0xa015,
    HSA_AGENT_TIMESTAMP_FREQUENCY = 0xa016,
    HSA_AGENT_FIRMWARE_VERSION = 0xa108,
    HSA_AGENT_COPY_ENGINES = 0xa10a,
    HSA_AGENT_PEER_COPY_ENGINES = 0xa10b,
    HSA_AGENT_CHIPLETS = 0xa111,
    HSA_AGENT_DRIVER_UID = 0xa112,
    HSA_AGENT_NEAREST_CPU = 0xa113,
    HSA_AGENT_MEMORY_PROPERTIES = 0xa114,
    HSA_AGENT_PACKET_EXTENSIONS = 0xa115,
    HSA_AGENT_SCRATCH_LIMIT_MAX = 0xa116,
    HSA_AGENT_SCRATCH_LIMIT = 0xa117,
};

enum hsa_isa_attribute {
    HSA_ISA_NAME_LENGTH = 0,
    HSA_ISA_NAME = 1,
};

#define HSA_AGENT_NAME_SIZE 64
#define HSA_AGENT_UUID_SIZE 21
#define HSA_AGENT_EXTENSIONS_SIZE 128

HSA_EXPORT enum hsa_status
hsa_iterate_agents(enum hsa_status (*visit)(struct hrr_agent *agent, void *context), void *context);
HSA_EXPORT enum hsa_status hsa_agent_get_info(struct hrr_agent *agent,
                                              enum hsa_agent_attribute attribute, void *answer);
HSA_EXPORT enum hsa_status hsa_agent_extension_supported(uint16_t extension,
                                                         struct hrr_agent *agent, uint16_t major,
                                                         uint16_t minor, bool *supported);
HSA_EXPORT enum hsa_status hsa_amd_agent_set_async_scratch_limit(struct hrr_agent *agent,
                                                                 size_t limit);

/* The handle of an instruction set is its name. */
HSA_EXPORT enum hsa_status
hsa_agent_iterate_isas(struct hrr_agent *agent,
                       enum hsa_status (*visit)(const char *isa, void *context), void *context);
HSA_EXPORT enum hsa_status hsa_isa_get_info_alt(const char *isa, enum hsa_isa_attribute attribute,
                                                void *answer);
