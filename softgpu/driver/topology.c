/*
 * Node 0 is the CPU. The GPUs follow, each with
 * PCIe to the CPU and XGMI to every other. Figures that the processor's table lacks are an MI210's.
 */
#include "softgpu/driver/topology.h"

#include "common/array.h"
#include "softgpu/gpu.h"

#include <inttypes.h>
#include <linux/kfd_sysfs.h>
#include <unistd.h>

#define TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology"
#define NODE TOPOLOGY "/nodes/%u"
#define CARD "/sys/class/drm/renderD%u/device"

#define KIB UINT64_C(1024)
#define AMD_VENDOR_ID 0x1002
#define FIRST_UNIQUE_ID UINT64_C(0x6872720000000001)
#define HIVE_ID UINT64_C(0x687272)
#define FIRST_SIMD_ID UINT64_C(0x80000000)

struct property {
    const char *name;
    uint64_t value;
};

static void write_properties(struct hrr_buffer *file, const struct property *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hrr_buffer_printf(file, "%s %" PRIu64 "\n", list[i].name, list[i].value);
}

static void add_memory(hrr_file_maker *add_file, uint32_t node, uint32_t type, uint64_t size)
{
    const struct property list[] = {
        {"heap_type", type}, {"size_in_bytes", size}, {"flags", 0},
        {"width", 4096},     {"mem_clk_max", 1600},
    };

    write_properties(add_file(NODE "/mem_banks/0/properties", node), list, HRR_COUNT(list));
}

static void add_cache(hrr_file_maker *add_file, uint32_t node, uint32_t level, uint64_t size)
{
    const struct property list[] = {
        {"processor_id_low", node ? FIRST_SIMD_ID : 0},
        {"level", level},
        {"size", size / KIB},
        {"cache_line_size", 64},
        {"type", HSA_CACHE_TYPE_DATA | (node ? HSA_CACHE_TYPE_HSACU : HSA_CACHE_TYPE_CPU)},
    };

    write_properties(add_file(NODE "/caches/%u/properties", node, level - 1), list,
                     HRR_COUNT(list));
}

static void add_link(hrr_file_maker *add_file, uint32_t from, uint32_t to, uint32_t number)
{
    bool is_xgmi = from != 0 && to != 0;
    const struct property list[] = {
        {"type", is_xgmi ? HSA_IOLINK_TYPE_XGMI : HSA_IOLINK_TYPE_PCIEXPRESS},
        {"node_from", from},
        {"node_to", to},
        {"weight", is_xgmi ? 15 : 20},
        {"min_bandwidth", is_xgmi ? 50000 : 312},
        {"max_bandwidth", is_xgmi ? 50000 : 32000},
        {"flags", HSA_IOLINK_FLAGS_ENABLED},
    };

    write_properties(add_file(NODE "/io_links/%u/properties", from, number), list, HRR_COUNT(list));
}

/* ROCr takes a link from the CPU to a GPU for a large BAR. Returns how many there are. */
static uint32_t add_links(hrr_file_maker *add_file, uint32_t from)
{
    uint32_t count = 0;

    add_file(NODE "/io_links/", from);
    add_file(NODE "/p2p_links/", from);
    for (uint32_t to = 0; to <= hrr_softgpu.gpus; to++) {
        if (to != from && (from != 0 || hrr_softgpu.has_large_bar))
            add_link(add_file, from, to, count++);
    }
    return count;
}

static void add_cpu(hrr_file_maker *add_file)
{
    const struct property list[] = {
        {"cpu_cores_count", (uint64_t)sysconf(_SC_NPROCESSORS_ONLN)},
        {"simd_count", 0},
        {"mem_banks_count", 1},
        {"caches_count", 1},
        {"io_links_count", add_links(add_file, 0)},
        {"p2p_links_count", 0},
        {"cpu_core_id_base", 0},
        {"gfx_target_version", 0},
        {"location_id", 0},
        {"drm_render_minor", 0},
    };

    write_properties(add_file(NODE "/properties", 0), list, HRR_COUNT(list));
    hrr_buffer_append_text(add_file(NODE "/gpu_id", 0), "0\n");
    hrr_buffer_append_text(add_file(NODE "/name", 0), "\n");
    add_memory(add_file, 0, HSA_MEM_HEAP_TYPE_SYSTEM,
               (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE));
    add_cache(add_file, 0, 1, 32 * KIB);
}

static uint32_t capabilities(void)
{
    return HSA_CAP_DOORBELL_TYPE_2_0 << HSA_CAP_DOORBELL_TYPE_TOTALBITS_SHIFT |
           1 << HSA_CAP_ASIC_REVISION_SHIFT | HSA_CAP_SVMAPI_SUPPORTED |
           (hrr_softgpu.sramecc ? HSA_CAP_SRAM_EDCSUPPORTED : 0);
}

/* ROCm's management library, and so RCCL, looks for each GPU here too. */
static void add_card(hrr_file_maker *add_file, const struct hrr_gpu *gpu)
{
    uint32_t minor = HRR_FIRST_RENDER_MINOR + gpu->index;

    add_file(CARD "/drm/card%u/", minor, gpu->index);
    add_file(CARD "/drm/renderD%u/", minor, minor);
    hrr_buffer_printf(add_file(CARD "/vendor", minor), "0x%04x\n", AMD_VENDOR_ID);
    hrr_buffer_printf(add_file(CARD "/device", minor), "0x%04x\n", hrr_softgpu.arch->chip_id);
}

static void add_gpu(hrr_file_maker *add_file, const struct hrr_gpu *gpu)
{
    const struct hrr_isa_processor *arch = hrr_softgpu.arch;
    uint32_t node = gpu->index + 1;
    uint64_t units = (uint64_t)hrr_softgpu.compute_units * arch->units_per_group;
    const struct property list[] = {
        {"cpu_cores_count", 0},
        {"simd_count", units * arch->simds_per_unit},
        {"mem_banks_count", 1},
        {"caches_count", 2},
        {"io_links_count", add_links(add_file, node)},
        {"p2p_links_count", 0},
        {"simd_id_base", FIRST_SIMD_ID},
        {"max_waves_per_simd", arch->waves_per_simd},
        {"lds_size_in_kb", arch->lds_size / KIB},
        {"num_gws", 64},
        {"wave_front_size", arch->wave_size},
        {"array_count", 1},
        {"simd_arrays_per_engine", 1},
        {"cu_per_simd_array", units},
        {"simd_per_cu", arch->simds_per_unit},
        {"max_slots_scratch_cu", 32},
        {"gfx_target_version", arch->version},
        {"vendor_id", AMD_VENDOR_ID},
        {"device_id", arch->chip_id},
        {"location_id", node << 8},
        {"domain", 0},
        {"drm_render_minor", HRR_FIRST_RENDER_MINOR + gpu->index},
        {"hive_id", HIVE_ID},
        {"num_sdma_engines", 2},
        {"num_sdma_xgmi_engines", 0},
        {"num_sdma_queues_per_engine", 8},
        {"num_cp_queues", 24},
        {"max_engine_clk_fcompute", HRR_ISA_SHADER_CLOCK_MHZ},
        {"fw_version", 90},
        {"capability", capabilities()},
        {"sdma_fw_version", 8},
        {"unique_id", FIRST_UNIQUE_ID + gpu->index},
        {"num_xcc", 1},
    };

    write_properties(add_file(NODE "/properties", node), list, HRR_COUNT(list));
    hrr_buffer_printf(add_file(NODE "/gpu_id", node), "%u\n", gpu->id);
    hrr_buffer_printf(add_file(NODE "/name", node), "%s\n", arch->name);
    add_card(add_file, gpu);
    add_memory(add_file, node,
               hrr_softgpu.has_large_bar ? HSA_MEM_HEAP_TYPE_FB_PUBLIC
                                         : HSA_MEM_HEAP_TYPE_FB_PRIVATE,
               hrr_softgpu.memory);
    add_cache(add_file, node, 1, 16 * KIB);
    add_cache(add_file, node, 2, 8 * KIB * KIB);
}

void hrr_topology_publish(hrr_file_maker *add_file)
{
    hrr_buffer_append_text(add_file(TOPOLOGY "/generation_id"), "1\n");
    hrr_buffer_append_text(add_file(TOPOLOGY "/system_properties"),
                           "platform_oem 0\nplatform_id 0\nplatform_rev 0\n");
    add_cpu(add_file);
    for (uint32_t index = 0; index < hrr_softgpu.gpus; index++)
        add_gpu(add_file, hrr_gpu_at(index));
}
