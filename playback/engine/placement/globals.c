#include "playback/engine/placement/globals.h"

#include "common/arithmetic.h"
#include "common/code_object/elf.h"
#include "common/interpose.h"
#include "playback/engine/placement/areas.h"

#include <hsa/hsa.h>

static const struct hrr_address_plan *plan;

/* HIP makes a reader, and then loads it on the same thread. */
static _Thread_local struct {
    const void *bytes;
    size_t size;
} last_read;

void hrr_globals_start(const struct hrr_address_plan *planned)
{
    plan = planned;
}

HRR_INTERPOSED hsa_status_t hsa_code_object_reader_create_from_memory(
    const void *bytes, size_t size, hsa_code_object_reader_t *reader)
{
    last_read.bytes = bytes;
    last_read.size = size;
    return HRR_NEXT_HSA(hsa_code_object_reader_create_from_memory)(bytes, size, reader);
}

static uint64_t loaded_size(const struct hrr_elf *elf)
{
    uint64_t size = 0;

    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        Elf64_Phdr segment = hrr_elf_segment(elf, i);

        if (segment.p_type == PT_LOAD)
            size = hrr_greater(size, segment.p_vaddr + segment.p_memsz);
    }
    return hrr_round_up(size, HRR_PAGE);
}

/* ROCm 5.2 puts code in the frames of other device memory, which need them more. */
static bool is_possible(uint64_t base, uint64_t size)
{
    return base % hrr_areas_alignment(size) == 0 &&
           !hrr_range_map_overlap(&plan->extents, base, size) && hrr_areas_are_free(base, size);
}

/* Where the first global that it defines would have it, or 0. A wrong guess is translated. */
static uint64_t choose_base(const struct hrr_elf *elf, uint64_t size)
{
    for (size_t i = 0; i < plan->global_count; i++) {
        const struct hrr_planned_global *global = &plan->globals[i];
        Elf64_Sym symbol;

        if (hrr_elf_find_symbol(elf, global->name, &symbol) && symbol.st_value < size &&
            is_possible(global->address - symbol.st_value, size))
            return global->address - symbol.st_value;
    }
    return 0;
}

HRR_INTERPOSED hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable,
                                                                  hsa_agent_t agent,
                                                                  hsa_code_object_reader_t reader,
                                                                  const char *options,
                                                                  hsa_loaded_code_object_t *loaded)
{
    struct hrr_elf elf;

    if (plan && plan->global_count && last_read.bytes &&
        hrr_elf_open(&elf, last_read.bytes, last_read.size, NULL)) {
        uint64_t size = loaded_size(&elf);
        uint64_t base = size ? choose_base(&elf, size) : 0;

        if (base)
            hrr_areas_wish(base, size, false);
    }
    last_read.bytes = NULL;

    hsa_status_t status = HRR_NEXT_HSA(hsa_executable_load_agent_code_object)(
        executable, agent, reader, options, loaded);
    hrr_areas_end_wish();
    return status;
}
