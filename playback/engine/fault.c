#include "playback/engine/fault.h"

#include "common/buffer.h"
#include "playback/engine/code/store.h"
#include "playback/engine/devices.h"
#include "playback/engine/memory/memory.h"
#include "playback/kernel_name.h"

#include "playback/engine/code/code.h"
#include "playback/engine/code/source_line.h"
#include "playback/engine/launch/running.h"
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_DETAILS 10

struct triple {
    char text[48];
};

static struct triple show_triple(const uint32_t *numbers)
{
    struct triple shown;

    snprintf(shown.text, sizeof shown.text, "(%u, %u, %u)", numbers[0], numbers[1], numbers[2]);
    return shown;
}

/* The one unfinished launch that can have run this kernel, or HRR_NO_CALL. */
static uint64_t find_launch(const struct hrr_replay *replay, const char *kernel)
{
    uint64_t found = HRR_NO_CALL;

    for (size_t i = 0; i < HRR_PROGRESS_LAUNCHES; i++) {
        const struct hrr_launch_record *launch = &replay->progress->recent[i];
        const struct hrr_value *note = hrr_process_note(replay->process, "kernel", launch->kernel);

        if (!launch->pending ||
            (note && strcmp(hrr_code_kernel_symbol(replay->code, note), kernel) != 0))
            continue;
        if (found != HRR_NO_CALL || replay->progress->pending_forgotten)
            return HRR_NO_CALL;
        found = launch->index;
    }
    return found;
}

static bool launched_graph(const struct hrr_replay *replay, uint64_t index)
{
    for (size_t i = 0; i < HRR_PROGRESS_LAUNCHES; i++) {
        const struct hrr_launch_record *launch = &replay->progress->recent[i];

        if (launch->pending && launch->index == index)
            return launch->kernel == 0;
    }
    return false;
}

static void describe_allocation(struct hrr_buffer *text, const struct hrr_gpu_fault *fault,
                                const struct hrr_allocation_origin *allocation)
{
    uint64_t offset = fault->address - allocation->live;

    if (fault->address < allocation->live)
        hrr_buffer_printf(text, ", %" PRIu64 " bytes before", -offset);
    else if (offset >= allocation->size)
        hrr_buffer_printf(text, ", %" PRIu64 " bytes past the end of", offset - allocation->size);
    else
        hrr_buffer_printf(text, ", %u bytes from offset %" PRIu64 " of", fault->size, offset);
    hrr_buffer_printf(text, " a %s%" PRIu64 "-byte allocation",
                      fault->kind == HRR_GPU_FAULT_FREED ? "freed " : "", allocation->size);
    if (allocation->api)
        hrr_buffer_printf(text, " that call %" PRIu64 " made (%s)", allocation->index,
                          allocation->api);
}

struct origin {
    uint64_t index; /* of the launch, or HRR_NO_CALL */
    uint64_t node;
    char source[512]; /* "FILE:LINE", or "" if the archive has no debug information */
};

static struct origin find_origin(struct hrr_replay *replay, const struct hrr_gpu_fault *fault)
{
    struct origin origin = {.index = find_launch(replay, fault->kernel)};
    struct hrr_suspect suspect;
    struct hrr_kernel_code code;

    if (!replay->running || !hrr_running_find(replay->running, fault->kernel, &suspect))
        return origin;
    origin = (struct origin){.index = suspect.position.index, .node = suspect.position.node};
    if (!fault->instruction[0] ||
        !hrr_code_of_kernel(replay->code, suspect.kernel, suspect.device, &code, NULL))
        return origin;
    if (code.is_certain)
        hrr_source_line(code.bytes, code.size, fault->code_offset, origin.source,
                        sizeof origin.source);
    free(code.bytes);
    return origin;
}

/* A null pointer is not, nor an overrun. */
static bool may_be_pageable(const struct hrr_replay *replay, const struct hrr_gpu_fault *fault)
{
    const uint64_t near = UINT64_C(4) << 20;
    bool is_far =
        fault->address + near - fault->allocation_address > fault->allocation_size + 2 * near;

    return fault->kind == HRR_GPU_FAULT_UNMAPPED && fault->address >= near &&
           fault->address >> 47 == 0 && hrr_recorded_with_xnack(replay) &&
           (is_far || replay->met_pageable);
}

static void report_fault(const struct hrr_gpu_fault *fault, void *context)
{
    struct hrr_replay *replay = context;
    struct origin origin = find_origin(replay, fault);
    struct hrr_allocation_origin allocation = {
        .live = fault->allocation_address, .size = fault->allocation_size, .index = HRR_NO_CALL};
    struct hrr_demangled kernel = hrr_demangle(fault->kernel);
    struct triple workgroup = show_triple(fault->workgroup);
    struct triple work_item = show_triple(fault->work_item);
    struct hrr_buffer text = {0};

    if (replay->memory && fault->allocation_size > 0)
        hrr_replay_memory_origin(replay, fault->allocation_address, &allocation);
    hrr_tools_notify(
        HRR_ON_FAULT,
        (struct hrr_event){.replay = replay, .fault = fault, .allocation = &allocation});

    struct hrr_detail details[MOST_DETAILS] = {
        {"kernel", kernel.text, 0},
        {"workgroup", workgroup.text, 0},
        {"work_item", work_item.text, 0},
        {"instruction", fault->instruction, 0},
        {"access", fault->is_write ? "write" : "read", 0},
        {"address", NULL, fault->address},
        {"size", NULL, fault->size},
        {"allocation_size", NULL, allocation.size},
    };
    size_t detail_count = 0;

    while (details[detail_count].key)
        detail_count++;
    if (allocation.api)
        details[detail_count++] = (struct hrr_detail){"allocation_index", NULL, allocation.index};
    if (*origin.source)
        details[detail_count++] = (struct hrr_detail){"source", origin.source, 0};
    hrr_buffer_printf(&text, "%s: %s",
                      *fault->kernel ? hrr_name_shorten(kernel.text).text : "a copy", fault->cause);
    if (allocation.size > 0)
        describe_allocation(&text, fault, &allocation);
    if (*fault->kernel)
        hrr_buffer_printf(&text, "; workgroup %s, work-item %s, instruction %s", workgroup.text,
                          work_item.text, fault->instruction);
    if (*origin.source)
        hrr_buffer_printf(&text, ", at %s", origin.source);
    if (origin.index == HRR_NO_CALL)
        hrr_buffer_append_text(&text, "; --sync-after-launch finds its call");
    else if (!replay->tools && launched_graph(replay, origin.index))
        hrr_buffer_append_text(&text, "; --sync-after-launch finds its node");
    /* A gap in the software GPU, or in the recording, says nothing about the program. */
    enum hrr_section section =
        fault->kind == HRR_GPU_FAULT_UNSUPPORTED ? HRR_SECTION_REFUSAL : HRR_SECTION_FAULT;
    if (may_be_pageable(replay, fault)) {
        section = HRR_SECTION_UNRESOLVED;
        hrr_buffer_append_text(&text, "; " HRR_XNACK_CAUSE);
    }
    hrr_report_add(replay->report,
                   &(struct hrr_finding){section, origin.index, origin.node, NULL,
                                         hrr_buffer_text(&text), details, detail_count});
    hrr_replay_memory_faulted(replay);
    replay->progress->abort_explained = true;
    hrr_buffer_free(&text);
}

void hrr_faults_listen(struct hrr_replay *replay)
{
    replay->softgpu = dlsym(RTLD_DEFAULT, HRR_MEMORY_CHECK_SYMBOL);
    if (replay->softgpu)
        replay->softgpu->on_fault(report_fault, replay);
}
