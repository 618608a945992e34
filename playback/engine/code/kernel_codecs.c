/* Kernels and their arguments. As outputs they point into the runtime, and are not compared. */
#include "generated/hrr_playback.h"
#include "model/api/slot.h"
#include "playback/engine/code/code.h"
#include "playback/engine/code/layout.h"
#include "playback/engine/code/store.h"
#include "playback/engine/handles.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/memory.h"
#include "playback/engine/status.h"
#include "playback/kernel_name.h"

#include <string.h>

/* Far above the 4 KiB that HIP allows. */
enum {
    ARGUMENTS_LIMIT = 1 << 20
};

static bool find_replacement(struct hrr_replay_call *call, struct hrr_replacement *replacement,
                             const char *name, void **function)
{
    struct hrr_map_entry *module =
        hrr_map_insert(&replacement->loaded, (uint64_t)call->recorded->device);
    int32_t status = HRR_HIP_SUCCESS;

    if (!module)
        return hrr_replay_fail_memory(call);
    if (!module->pointer)
        status = HRR_HIP(hipModuleLoadData, (void *)&module->pointer, replacement->bundle.data);
    if (status == HRR_HIP_SUCCESS)
        status = HRR_HIP(hipModuleGetFunction, (void *)function, module->pointer, name);
    return status == HRR_HIP_SUCCESS ||
           hrr_replay_refuse(call, "the runtime cannot load %s: %s", replacement->path,
                             hrr_hip_status_name(status));
}

/* HIP 5.2 crashes if a graph is given a kernel whose code it cannot load, so ask it first. */
static bool admit_stub(struct hrr_replay_call *call, void *stub)
{
    uint64_t attributes[32];

    return call->replay->same_runtime ||
           hrr_status_admit_code(call, HRR_HIP(hipFuncGetAttributes, (void *)attributes, stub));
}

bool hrr_replay_codec_kernel(struct hrr_replay_call *call, const struct hrr_slot *slot,
                             const struct hrr_value *value)
{
    struct hrr_replay *replay = call->replay;
    struct hrr_replacement *replacement;
    const struct hrr_kernel_layout *layout;
    uint64_t live = 0;

    if (call->phase != HRR_PHASE_REBUILD)
        return true;
    layout = hrr_code_layout(replay->code, hrr_value_number(value, 0));
    if (value->kind != HRR_VALUE_KERNEL || !layout)
        return hrr_replay_refuse(call,
                                 "its %s is not a kernel that the recording saw being loaded: "
                                 "check what the program passes there",
                                 slot->field->name);
    call->kernel = value->number;
    if (hrr_code_is_stub(replay, call->kernel)) {
        *(void **)slot->memory = hrr_map_get(&replay->code->stubs, call->kernel);
        return admit_stub(call, hrr_slot_pointer(slot));
    }
    replacement = hrr_map_get(&replay->code->replaced_kernels, call->kernel);
    if (replacement)
        return find_replacement(call, replacement,
                                hrr_code_kernel_symbol(replay->code, layout->note), slot->memory);
    hrr_handles_find(replay->handles, HRR_HANDLE_FUNCTION, layout->handle, &live);
    *(void **)slot->memory = (void *)live;
    return live != 0 ||
           hrr_replay_refuse(
               call, "the archive holds no code for %s: see the warnings in hrr-archive info",
               hrr_kernel_name_of(replay->process, call->kernel).text);
}

/* NULL if it is unknown. */
static const struct hrr_kernel_layout *layout_of(const struct hrr_replay_call *call)
{
    const struct hrr_kernel_layout *layout = hrr_code_layout(call->replay->code, call->kernel);

    return layout && layout->is_described ? layout : NULL;
}

static bool refuse_arguments(struct hrr_replay_call *call)
{
    return hrr_replay_refuse(call, "the kernel's arguments could not be read while recording: see "
                                   "the warnings in hrr-archive info");
}

/* The size of the arguments when packed, or 0 if they do not fit their layout. */
static size_t packed_size(const struct hrr_kernel_layout *layout, const struct hrr_value *arguments)
{
    size_t size = 1;

    if (arguments->kind != HRR_VALUE_LIST ||
        arguments->list.count != (layout ? layout->argument_count : 0))
        return 0;
    for (size_t i = 0; i < arguments->list.count; i++) {
        const struct hrr_value *argument = &arguments->list.items[i];
        uint64_t offset = layout->arguments[i].offset;

        if (argument->kind != HRR_VALUE_BYTES || offset > ARGUMENTS_LIMIT)
            return 0;
        if (offset + argument->bytes.size > size)
            size = offset + argument->bytes.size;
    }
    return size;
}

/* Packed as the kernel gets them, so that a pointer split over two arguments is seen whole. */
bool hrr_replay_codec_kernel_arguments(struct hrr_replay_call *call, const struct hrr_slot *slot,
                                       const struct hrr_value *value)
{
    const struct hrr_kernel_layout *layout = layout_of(call);
    size_t size = packed_size(layout, value);
    uint8_t *packed;
    void **pointers;

    if (call->phase != HRR_PHASE_REBUILD)
        return true;
    if (size == 0)
        return refuse_arguments(call);
    packed = hrr_replay_scratch(call, size);
    pointers = hrr_replay_scratch(call, (value->list.count + 1) * sizeof *pointers);
    if (!packed || !pointers)
        return false;
    for (size_t i = 0; i < value->list.count; i++) {
        const struct hrr_value *argument = &value->list.items[i];

        pointers[i] = packed + layout->arguments[i].offset;
        memcpy(pointers[i], argument->bytes.data, argument->bytes.size);
    }
    *(void **)slot->memory = pointers;
    return hrr_replay_memory_arguments(call, layout, packed, size);
}

/* NULL is reported. */
static void *translate_bytes(struct hrr_replay_call *call, const struct hrr_kernel_layout *layout,
                             const struct hrr_value *value)
{
    /* Some releases copy the kernel's whole argument segment, however little they were given. */
    enum {
        SPARE = 4096
    };
    void *bytes;

    if (value->kind != HRR_VALUE_BYTES) {
        refuse_arguments(call);
        return NULL;
    }
    bytes = hrr_replay_scratch(call, value->bytes.size + SPARE);
    if (!bytes)
        return NULL;
    memcpy(bytes, value->bytes.data, value->bytes.size);
    return hrr_replay_memory_arguments(call, layout, bytes, value->bytes.size) ? bytes : NULL;
}

bool hrr_replay_codec_kernel_extra(struct hrr_replay_call *call, const struct hrr_slot *slot,
                                   const struct hrr_value *value)
{
    enum {
        BUFFER_POINTER = 1,
        BUFFER_SIZE = 2,
        END = 3
    };
    struct {
        uintptr_t words[5];
        size_t size;
    } * extra;

    if (call->phase != HRR_PHASE_REBUILD)
        return true;
    extra = hrr_replay_scratch(call, sizeof *extra);
    if (!extra)
        return false;
    extra->words[0] = BUFFER_POINTER;
    extra->words[1] = (uintptr_t)translate_bytes(call, layout_of(call), value);
    extra->words[2] = BUFFER_SIZE;
    extra->words[3] = (uintptr_t)&extra->size;
    extra->words[4] = END;
    extra->size = value->bytes.size;
    *(void **)slot->memory = extra->words;
    return extra->words[1] != 0;
}

bool hrr_replay_codec_kernel_argument(struct hrr_replay_call *call, const struct hrr_slot *slot,
                                      const struct hrr_value *value)
{
    *(void **)slot->memory = translate_bytes(call, NULL, value);
    return hrr_slot_pointer(slot) != NULL;
}
