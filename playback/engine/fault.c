#include "playback/engine/fault.h"

#include "playback/engine/code/store.h"
#include "playback/engine/devices.h"
#include "playback/engine/launch/message.h"
#include "playback/engine/memory/memory.h"
#include "playback/kernel_name.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

/* The one unfinished launch that can have run this kernel, or NULL. */
static const struct hrr_launch_record *find_launch(const struct hrr_replay *replay,
                                                   const char *kernel)
{
    const struct hrr_launch_record *found = NULL;

    for (size_t i = 0; i < HRR_PROGRESS_LAUNCHES; i++) {
        const struct hrr_launch_record *launch = &replay->progress->recent[i];
        const struct hrr_value *note = hrr_process_note(replay->process, "kernel", launch->kernel);

        if (!launch->pending ||
            (note && strcmp(hrr_code_kernel_symbol(replay->code, note), kernel) != 0))
            continue;
        if (found || replay->progress->pending_forgotten)
            return NULL;
        found = launch;
    }
    return found;
}

/* Unless a tool has launches tracked, only the latest are known, and only their calls. */
struct hrr_dispatch hrr_fault_identify(struct hrr_replay *replay, const char *kernel)
{
    struct hrr_dispatch dispatch = {{HRR_NO_CALL, HRR_NO_NODE}, kernel, .is_kernel = true};
    const struct hrr_dispatch *tracked =
        replay->running ? hrr_running_find(replay->running, kernel) : NULL;
    const struct hrr_launch_record *launch = find_launch(replay, kernel);
    const struct hrr_value *note = NULL;

    if (tracked && tracked->kernel)
        return *tracked;
    if (launch)
        dispatch.position.index = launch->index;
    dispatch.kernel = launch ? launch->kernel : 0;
    while (!launch && replay->code && (note = hrr_note_next(replay->process, "kernel", note))) {
        if (strcmp(hrr_code_kernel_symbol(replay->code, note), kernel) != 0)
            continue;
        if (dispatch.kernel)
            return (struct hrr_dispatch){dispatch.position, kernel, .is_kernel = true};
        dispatch.kernel = hrr_note_number(note, "id");
    }
    return dispatch;
}

static void describe_allocation(struct hrr_message *message, const struct hrr_gpu_fault *fault,
                                const struct hrr_allocation_origin *allocation)
{
    uint64_t offset = fault->address - allocation->live;

    if (fault->address < allocation->live)
        hrr_message_add(message, ", %" PRIu64 " bytes before", -offset);
    else if (offset >= allocation->size)
        hrr_message_add(message, ", %" PRIu64 " bytes past the end of", offset - allocation->size);
    else
        hrr_message_add(message, ", %u bytes from offset %" PRIu64 " of", fault->size, offset);
    hrr_message_add(message, " a %s%" PRIu64 "-byte allocation",
                    fault->kind == HRR_GPU_FAULT_FREED ? "freed " : "", allocation->size);
    if (!allocation->api)
        return;
    hrr_message_add(message, " that call %" PRIu64 " made (%s)", allocation->index,
                    allocation->api);
    hrr_message_number(message, "allocation_index", allocation->index);
}

/* A fault gives the work-item's three numbers, and not the workgroup's shape. */
static struct hrr_gpu_site site_of(const struct hrr_gpu_fault *fault, struct hrr_dispatch *dispatch)
{
    const uint32_t side = 1024;
    struct hrr_gpu_site site = {dispatch, fault->instruction, fault->code_offset,
                                .shape = {side, side, side}};

    memcpy(site.workgroup, fault->workgroup, sizeof site.workgroup);
    site.item = fault->work_item[0] + side * (fault->work_item[1] + side * fault->work_item[2]);
    return site;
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
    struct hrr_dispatch dispatch = hrr_fault_identify(replay, fault->kernel);
    struct hrr_gpu_site site = site_of(fault, &dispatch);
    struct hrr_allocation_origin allocation = {
        .live = fault->allocation_address, .size = fault->allocation_size, .index = HRR_NO_CALL};
    struct hrr_demangled kernel = hrr_demangle(fault->kernel);
    /* A gap in the software GPU says nothing about the program. */
    struct hrr_message message = {
        replay, .finding = {fault->kind == HRR_GPU_FAULT_UNSUPPORTED ? HRR_SECTION_REFUSAL
                                                                     : HRR_SECTION_FAULT,
                            dispatch.position.index, .node = dispatch.position.node}};
    struct hrr_event event = {
        .replay = replay, .fault = fault, .allocation = &allocation, .message = &message};

    if (replay->memory && fault->allocation_size > 0)
        hrr_replay_memory_origin(replay, fault->allocation_address, &allocation);
    hrr_tools_notify(HRR_ON_FAULT, event);
    hrr_message_add(&message, "%s: %s",
                    *fault->kernel ? hrr_name_shorten(kernel.text).text : "a copy", fault->cause);
    hrr_message_string(&message, "kernel", kernel.text);
    hrr_message_string(&message, "access", fault->is_write ? "write" : "read");
    hrr_message_number(&message, "address", fault->address);
    hrr_message_number(&message, "size", fault->size);
    hrr_message_number(&message, "allocation_size", allocation.size);
    if (allocation.size > 0)
        describe_allocation(&message, fault, &allocation);
    hrr_tools_notify(HRR_ON_FAULT_TEXT, event);

    size_t length = message.text.size;
    hrr_message_add(&message, "; ");
    hrr_message_site(&message, "", &site);
    /* A copy's report has the same keys, but not those words. */
    if (!*fault->kernel)
        message.text.size = length;
    if (dispatch.position.index == HRR_NO_CALL)
        hrr_message_add(&message, "; --sync-after-launch finds its call");
    else if (!replay->tools && !dispatch.kernel)
        hrr_message_add(&message, "; --sync-after-launch finds its node");
    /* A gap in the recording says nothing about the program either. */
    if (may_be_pageable(replay, fault)) {
        message.finding.section = HRR_SECTION_UNRESOLVED;
        hrr_message_add(&message, "; " HRR_XNACK_CAUSE);
    }
    hrr_message_send(&message);
    hrr_replay_memory_faulted(replay);
    replay->progress->abort_explained = true;
}

void hrr_faults_listen(struct hrr_replay *replay)
{
    replay->softgpu = dlsym(RTLD_DEFAULT, HRR_MEMORY_CHECK_SYMBOL);
    if (replay->softgpu)
        replay->softgpu->on_fault(report_fault, replay);
}
