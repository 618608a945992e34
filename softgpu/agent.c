#include "softgpu/agent.h"

#include "common/array.h"
#include "softgpu/abi/agent.h"
#include "softgpu/answer.h"
#include "softgpu/config.h"
#include "softgpu/isa/descriptor.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define SCRATCH_LIMIT_MAX (UINT64_C(1) << 32)

static struct hrr_agent agents[1 + HRR_SOFTGPU_MAX_GPUS];
static char isa_name[64];

/* What every GPU answers alike, in 32-bit words. The figures are near those of an MI210. */
static const struct constant {
    enum hsa_agent_attribute attribute;
    uint32_t count;
    uint32_t words[4];
} constants[] = {
    {HSA_AGENT_FEATURE, 1, {1}},
    {HSA_AGENT_PROFILE, 1, {0}},
    {HSA_AGENT_WAVE_SIZE, 1, {HRR_ISA_LANES}},
    {HSA_AGENT_WORKGROUP_MAX_SIZE, 1, {HRR_ISA_MAX_WORK_ITEMS}},
    {HSA_AGENT_GRID_MAX_DIM, 3, {UINT32_MAX, UINT32_MAX, UINT32_MAX}},
    {HSA_AGENT_GRID_MAX_SIZE, 1, {UINT32_MAX}},
    {HSA_AGENT_QUEUES_MAX, 1, {128}},
    {HSA_AGENT_QUEUE_MIN_SIZE, 1, {64}},
    {HSA_AGENT_QUEUE_MAX_SIZE, 1, {HRR_QUEUE_MAX_CAPACITY}},
    {HSA_AGENT_CACHE_SIZES, 4, {16 << 10, 8 << 20, 0, 0}},
    {HSA_AGENT_IMAGE_1D_MAX, 1, {HRR_ISA_IMAGE_MAX_SIDE}},
    {HSA_AGENT_IMAGE_1D_ARRAY_MAX, 1, {HRR_ISA_IMAGE_MAX_SIDE}},
    {HSA_AGENT_IMAGE_BUFFER_MAX, 1, {HRR_IMAGE_MAX_BUFFER}},
    {HSA_AGENT_IMAGE_2D_MAX, 2, {HRR_ISA_IMAGE_MAX_SIDE, HRR_ISA_IMAGE_MAX_SIDE}},
    {HSA_AGENT_IMAGE_2D_ARRAY_MAX, 2, {HRR_ISA_IMAGE_MAX_SIDE, HRR_ISA_IMAGE_MAX_SIDE}},
    {HSA_AGENT_IMAGE_3D_MAX,
     3,
     {HRR_ISA_IMAGE_MAX_SIDE, HRR_ISA_IMAGE_MAX_SIDE, HRR_ISA_IMAGE_MAX_DEPTH}},
    {HSA_AGENT_IMAGE_LAYERS_MAX, 1, {HRR_ISA_IMAGE_MAX_DEPTH}},
    {HSA_AGENT_READ_IMAGES_MAX, 1, {128}},
    {HSA_AGENT_WRITE_IMAGES_MAX, 1, {64}},
    {HSA_AGENT_SAMPLERS_MAX, 1, {16}},
    {HSA_AGENT_IMAGE_PITCH_ALIGNMENT, 1, {HRR_IMAGE_ALIGNMENT}},
    {HSA_AGENT_CACHE_LINE_SIZE, 1, {64}},
    {HSA_AGENT_CLOCK_MHZ, 1, {HRR_ISA_SHADER_CLOCK_MHZ}},
    {HSA_AGENT_MEMORY_WIDTH, 1, {4096}},
    {HSA_AGENT_MEMORY_CLOCK_MHZ, 1, {1600}},
    {HSA_AGENT_WAVES_PER_UNIT, 1, {HRR_WAVES_PER_UNIT}},
    {HSA_AGENT_SIMDS_PER_UNIT, 1, {4}},
    {HSA_AGENT_SHADER_ENGINES, 1, {1}},
    {HSA_AGENT_ARRAYS_PER_ENGINE, 1, {1}},
    {HSA_AGENT_PCI_DOMAIN, 1, {0}},
    {HSA_AGENT_REVISION, 1, {1}},
    {HSA_AGENT_TIMESTAMP_FREQUENCY, 2, {100000000, 0}},
    {HSA_AGENT_FIRMWARE_VERSION, 1, {0}},
    {HSA_AGENT_COPY_ENGINES, 1, {2}},
    {HSA_AGENT_PEER_COPY_ENGINES, 1, {0}},
    {HSA_AGENT_CHIPLETS, 1, {1}},
    {HSA_AGENT_MEMORY_PROPERTIES, 2, {0, 0}},
    {HSA_AGENT_PACKET_EXTENSIONS, 2, {0, 0}},
};

static void add_pool(struct hrr_agent *agent, enum hsa_segment segment, uint32_t flags)
{
    agent->pools[agent->pool_count++] = (struct hrr_pool){agent, segment, flags};
}

void hrr_agents_init(void)
{
    struct hrr_agent *cpu = &agents[0];

    cpu->memory_size = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    add_pool(cpu, HSA_SEGMENT_GLOBAL, HSA_POOL_FINE);
    add_pool(cpu, HSA_SEGMENT_GLOBAL, HSA_POOL_FINE | HSA_POOL_KERNARG);
    add_pool(cpu, HSA_SEGMENT_GLOBAL, HSA_POOL_COARSE);
    for (uint32_t index = 1; index <= hrr_softgpu.gpus; index++) {
        struct hrr_agent *gpu = &agents[index];

        gpu->index = index;
        gpu->memory_size = hrr_softgpu.memory;
        gpu->scratch_limit = SCRATCH_LIMIT_MAX;
        add_pool(gpu, HSA_SEGMENT_GLOBAL, HSA_POOL_COARSE);
        add_pool(gpu, HSA_SEGMENT_GLOBAL, HSA_POOL_FINE);
        add_pool(gpu, HSA_SEGMENT_GLOBAL, HSA_POOL_EXTENDED_FINE);
        add_pool(gpu, HSA_SEGMENT_GROUP, 0);
    }
    /* HIP 5 crashes on the features in any other order. */
    snprintf(isa_name, sizeof(isa_name), "amdgcn-amd-amdhsa--%s:sramecc%c:xnack%c",
             hrr_softgpu.arch->name, hrr_softgpu.sramecc ? '+' : '-',
             hrr_softgpu.xnack ? '+' : '-');
}

const char *hrr_agents_isa(void)
{
    return isa_name;
}

struct hrr_agent *hrr_agent_at(uint32_t index)
{
    return index <= hrr_softgpu.gpus ? &agents[index] : NULL;
}

uint32_t hrr_agent_set(struct hrr_agent *const *members, uint32_t count)
{
    uint32_t set = 0;

    for (uint32_t i = 0; i < count; i++)
        set |= hrr_agent_bit(members[i]);
    return set;
}

enum hsa_status hsa_iterate_agents(enum hsa_status (*visit)(struct hrr_agent *agent, void *context),
                                   void *context)
{
    enum hsa_status status = HSA_OK;

    for (uint32_t index = 0; status == HSA_OK && hrr_agent_at(index); index++)
        status = visit(hrr_agent_at(index), context);
    return status;
}

static enum hsa_status answer_name(void *answer, const char *name)
{
    char padded[HSA_AGENT_NAME_SIZE] = {0};

    snprintf(padded, sizeof(padded), "%s", name);
    return hrr_answer_bytes(answer, padded, sizeof(padded));
}

static enum hsa_status answer_constant(void *answer, enum hsa_agent_attribute attribute)
{
    for (size_t i = 0; i < HRR_COUNT(constants); i++) {
        if (constants[i].attribute == attribute)
            return hrr_answer_bytes(answer, constants[i].words,
                                    constants[i].count * sizeof(uint32_t));
    }
    return HSA_BAD_ARGUMENT;
}

static enum hsa_status answer_for_gpu(const struct hrr_agent *gpu,
                                      enum hsa_agent_attribute attribute, void *answer)
{
    /* The runtime writes to these registers to flush a cache, of which we have none. */
    static uint32_t flush_register;
    static uint32_t *const flush_registers[] = {&flush_register, &flush_register};
    static const uint16_t workgroup_max[] = {HRR_ISA_MAX_WORK_ITEMS, HRR_ISA_MAX_WORK_ITEMS,
                                             HRR_ISA_MAX_WORK_ITEMS};

    switch (attribute) {
    case HSA_AGENT_NAME:
        return answer_name(answer, hrr_softgpu.arch->name);
    case HSA_AGENT_PRODUCT_NAME:
        return answer_name(answer, "hrr software GPU");
    case HSA_AGENT_UUID:
        snprintf(answer, HSA_AGENT_UUID_SIZE, "GPU-68727200%08" PRIx32, gpu->index);
        return HSA_OK;
    case HSA_AGENT_WORKGROUP_MAX_DIM:
        return hrr_answer_bytes(answer, workgroup_max, sizeof(workgroup_max));
    case HSA_AGENT_FLUSH_REGISTERS:
        return hrr_answer_bytes(answer, (const void *)flush_registers, sizeof(flush_registers));
    case HSA_AGENT_EXTENSIONS:
        /* Even gfx942 claims images, or older runtimes would refuse hipMallocPitch. */
        memset(answer, 0, HSA_AGENT_EXTENSIONS_SIZE);
        return hrr_answer_u32(answer, 1u << HSA_EXTENSION_IMAGES);
    case HSA_AGENT_CHIP_ID:
        return hrr_answer_u32(answer, hrr_softgpu.arch->chip_id);
    case HSA_AGENT_COMPUTE_UNITS:
    case HSA_AGENT_COOPERATIVE_UNITS:
        return hrr_answer_u32(answer, hrr_softgpu.compute_units);
    case HSA_AGENT_PCI_LOCATION:
        return hrr_answer_u32(answer, gpu->index << 8);
    case HSA_AGENT_HAS_COOPERATIVE_QUEUES:
        return hrr_answer_bool(answer, true);
    case HSA_AGENT_HAS_DIRECT_HOST_ACCESS:
        return hrr_answer_bool(answer, false);
    case HSA_AGENT_FREE_MEMORY:
        return hrr_answer_u64(answer, gpu->memory_size - gpu->memory_used);
    case HSA_AGENT_NEAREST_CPU:
        return hrr_answer_u64(answer, (uintptr_t)hrr_agent_cpu());
    case HSA_AGENT_SCRATCH_LIMIT_MAX:
        return hrr_answer_u64(answer, SCRATCH_LIMIT_MAX);
    case HSA_AGENT_SCRATCH_LIMIT:
        return hrr_answer_u64(answer, gpu->scratch_limit);
    default:
        return answer_constant(answer, attribute);
    }
}

enum hsa_status hsa_agent_get_info(struct hrr_agent *agent, enum hsa_agent_attribute attribute,
                                   void *answer)
{
    if (!agent)
        return HSA_BAD_AGENT;
    switch (attribute) {
    case HSA_AGENT_IS_GPU:
        return hrr_answer_u32(answer, hrr_agent_is_gpu(agent));
    case HSA_AGENT_VENDOR:
        return answer_name(answer, "hrr");
    case HSA_AGENT_VERSION_MAJOR:
    case HSA_AGENT_VERSION_MINOR:
        return hrr_answer_u16(answer, 1);
    case HSA_AGENT_NODE:
    case HSA_AGENT_DRIVER_NODE:
    case HSA_AGENT_DRIVER_UID:
        return hrr_answer_u32(answer, agent->index);
    default:
        return hrr_agent_is_gpu(agent) ? answer_for_gpu(agent, attribute, answer)
                                       : HSA_BAD_ARGUMENT;
    }
}

enum hsa_status hsa_agent_extension_supported(uint16_t extension, struct hrr_agent *agent,
                                              uint16_t major, uint16_t minor, bool *supported)
{
    if (!hrr_agent_is_gpu(agent))
        return hrr_answer_bool(supported, false);
    return hsa_system_extension_supported(extension, major, minor, supported);
}

enum hsa_status hsa_amd_agent_set_async_scratch_limit(struct hrr_agent *agent, size_t limit)
{
    if (limit > SCRATCH_LIMIT_MAX)
        return HSA_BAD_ARGUMENT;
    agent->scratch_limit = limit;
    return HSA_OK;
}

enum hsa_status hsa_agent_iterate_isas(struct hrr_agent *agent,
                                       enum hsa_status (*visit)(const char *isa, void *context),
                                       void *context)
{
    return hrr_agent_is_gpu(agent) ? visit(isa_name, context) : HSA_OK;
}

enum hsa_status hsa_isa_get_info_alt(const char *isa, enum hsa_isa_attribute attribute,
                                     void *answer)
{
    switch (attribute) {
    case HSA_ISA_NAME_LENGTH:
        return hrr_answer_u32(answer, (uint32_t)strlen(isa) + 1);
    case HSA_ISA_NAME:
        return hrr_answer_bytes(answer, isa, strlen(isa) + 1);
    }
    return HSA_BAD_ARGUMENT;
}
