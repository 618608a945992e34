#include "playback/engine/launch/launch.h"

#include "archive/notes.h"
#include "common/array.h"
#include "model/api/leaves.h"
#include "model/api/slot.h"
#include "playback/engine/handles.h"
#include "playback/engine/hip.h"

#include "common/escape.h"
#include "playback/kernel_name.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define LEGACY_ARGUMENTS_LIMIT 4096

/* What hipConfigureCall and hipSetupArgument have said on this thread. */
static _Thread_local struct hrr_launch legacy;
static _Thread_local uint8_t legacy_arguments[LEGACY_ARGUMENTS_LIMIT];

static struct hrr_position position_of(const struct hrr_replay_call *call)
{
    return (struct hrr_position){(call->parent ? call->parent : call)->recorded->index, call->node};
}

/* The record that holds the grid and the stream. */
static const struct hrr_value *settings_of(const struct hrr_replay_call *call)
{
    const struct hrr_value *config = hrr_replay_recorded(call, HRR_ROLE_CONFIG);

    return config ? config : &call->recorded->inputs;
}

static const struct hrr_value *find_either(const struct hrr_value *record, const char *name,
                                           const char *other_name)
{
    const struct hrr_value *value = hrr_value_find(record, name);

    return value ? value : hrr_value_find(record, other_name);
}

void *hrr_call_stream(const struct hrr_replay_call *call)
{
    const struct hrr_value *stream = hrr_replay_recorded(call, HRR_ROLE_STREAM);
    uint64_t live = 0;

    if (call->function->base == HRR_API_hipLaunchByPtr)
        return legacy.stream;
    if (!stream)
        stream = find_either(settings_of(call), "stream", "hStream");
    hrr_handles_find(call->replay->handles, HRR_HANDLE_STREAM, hrr_value_number(stream, 0), &live);
    return (void *)(!live && call->function->per_thread ? HRR_STREAM_PER_THREAD : live);
}

/* Three sides come as a dim3 called NAME, or as NAMEX, NAMEY and NAMEZ. */
static bool read_sides(const struct hrr_value *settings, const char *name, uint32_t sides[3])
{
    const struct hrr_value *whole = hrr_value_find(settings, name);

    for (size_t axis = 0; axis < 3; axis++) {
        char single[32];

        snprintf(single, sizeof single, "%s%c", name, "XYZ"[axis]);
        const struct hrr_value *side = hrr_value_count(whole) == 3
                                           ? hrr_value_at(whole, axis)
                                           : hrr_value_find(settings, single);
        if (!side)
            return false;
        sides[axis] = (uint32_t)hrr_value_number(side, 0);
    }
    return true;
}

static bool asks_cooperation(const struct hrr_replay_call *call)
{
    const struct hrr_value *attributes = hrr_value_find(settings_of(call), "attrs");

    for (size_t i = 0; i < hrr_value_count(attributes); i++) {
        const struct hrr_value *value =
            hrr_value_find(hrr_value_find(hrr_value_at(attributes, i), "union"), "val");

        if (hrr_note_number(value, "cooperative"))
            return true;
    }
    return call->function->base == HRR_API_hipLaunchCooperativeKernel ||
           call->function->base == HRR_API_hipModuleLaunchCooperativeKernel;
}

static void read_shape(struct hrr_launch *launch, const struct hrr_replay_call *call)
{
    static const char *const block_names[] = {"dimBlocks", "blockDim", "blockDimX",
                                              "localWorkSize"};
    static const char *const shared_names[] = {"sharedMemBytes", "sharedMem", "dynamicSmemBytes"};
    const struct hrr_value *settings = settings_of(call);
    uint32_t grid[3] = {0};
    bool counts_blocks =
        read_sides(settings, "numBlocks", grid) || read_sides(settings, "gridDim", grid);

    if (!counts_blocks)
        read_sides(settings, "globalWorkSize", grid);
    for (size_t i = 0; i < HRR_COUNT(block_names); i++) {
        if (read_sides(settings, block_names[i], launch->block))
            break;
    }
    for (size_t axis = 0; axis < 3; axis++)
        launch->work_items[axis] = (uint64_t)grid[axis] * (counts_blocks ? launch->block[axis] : 1);
    for (size_t i = 0; i < HRR_COUNT(shared_names); i++)
        launch->shared_bytes += hrr_note_number(settings, shared_names[i]);
    launch->is_cooperative = asks_cooperation(call);
    launch->stream = hrr_call_stream(call);
}

static bool keep_legacy_argument(struct hrr_replay_call *call)
{
    const struct hrr_args_hipSetupArgument *given = call->arguments;
    const struct hrr_value *bytes = hrr_value_find(&call->recorded->inputs, "arg");

    if (!bytes || bytes->kind != HRR_VALUE_BYTES || given->offset > LEGACY_ARGUMENTS_LIMIT ||
        bytes->bytes.size > LEGACY_ARGUMENTS_LIMIT - given->offset)
        return hrr_replay_refuse(call, "its argument does not fit in %d bytes",
                                 LEGACY_ARGUMENTS_LIMIT);
    memcpy(legacy_arguments + given->offset, given->arg, bytes->bytes.size);
    if (given->offset + bytes->bytes.size > legacy.argument_size)
        legacy.argument_size = given->offset + bytes->bytes.size;
    return true;
}

bool hrr_launch_follow(struct hrr_replay_call *call)
{
    if (call->function->effect == HRR_EFFECT_CONFIGURE_LAUNCH) {
        legacy = (struct hrr_launch){.arguments = legacy_arguments};
        read_shape(&legacy, call);
    }
    return call->function->base != HRR_API_hipSetupArgument || keep_legacy_argument(call);
}

static void *live_pointer(const struct hrr_replay_call *call, unsigned role)
{
    struct hrr_slot slot = hrr_slot_by_role(call->signature->arguments, call->arguments, role);

    return hrr_slot_pointer(&slot);
}

/* Their offsets and sizes were checked as the call was rebuilt. */
static bool pack_arguments(struct hrr_launch *launch, void *const *pointers)
{
    const struct hrr_value *layout = hrr_value_find(launch->kernel, "arguments");
    const struct hrr_value *values = hrr_replay_recorded(launch->call, HRR_ROLE_ARGUMENTS);

    for (size_t i = 0; i < hrr_value_count(values); i++) {
        size_t end = hrr_note_number(hrr_value_at(layout, i), "offset") +
                     hrr_value_at(values, i)->bytes.size;

        launch->argument_size = end > launch->argument_size ? end : launch->argument_size;
    }
    uint8_t *packed = hrr_replay_scratch(launch->call, launch->argument_size + 1);
    for (size_t i = 0; packed && i < hrr_value_count(values); i++)
        memcpy(packed + hrr_note_number(hrr_value_at(layout, i), "offset"), pointers[i],
               hrr_value_at(values, i)->bytes.size);
    launch->arguments = packed;
    return packed != NULL;
}

bool hrr_launch_read(struct hrr_launch *launch, struct hrr_replay_call *call)
{
    bool is_legacy = call->function->base == HRR_API_hipLaunchByPtr;
    void *const *pointers = live_pointer(call, HRR_ROLE_ARGUMENTS);
    void *const *extra = live_pointer(call, HRR_ROLE_EXTRA);

    *launch = is_legacy ? legacy : (struct hrr_launch){0};
    launch->call = call;
    launch->position = position_of(call);
    launch->kernel = hrr_process_note(call->replay->process, "kernel", call->kernel);
    if (!is_legacy)
        read_shape(launch, call);
    if (extra) {
        launch->came_packed = true;
        launch->arguments = extra[1];
        launch->argument_size = *(const size_t *)extra[3];
    }
    return extra || !pointers || pack_arguments(launch, pointers);
}

bool hrr_launch_is_ragged(const struct hrr_launch *launch)
{
    for (size_t axis = 0; axis < 3; axis++) {
        if ((uint64_t)hrr_launch_blocks(launch, axis) * launch->block[axis] !=
            launch->work_items[axis])
            return true;
    }
    return false;
}

void hrr_launch_print(const struct hrr_launch *launch, const char *format, ...)
{
    va_list arguments;

    flockfile(stdout);
    printf("%s: ", hrr_position_format(launch->position.index, launch->position.node).text);
    hrr_print_escaped(stdout,
                      hrr_kernel_name_of(launch->call->replay->process, launch->call->kernel).text);
    putchar(' ');
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
    funlockfile(stdout);
}
