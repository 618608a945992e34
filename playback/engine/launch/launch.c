#include "playback/engine/launch/launch.h"

#include "archive/notes.h"
#include "model/api/slot.h"
#include "playback/engine/hip.h"

#include "common/escape.h"
#include "playback/engine/lane.h"
#include "playback/kernel_name.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define LEGACY_ARGUMENTS_LIMIT 4096

static bool keep_legacy_argument(struct hrr_replay_call *call)
{
    struct hrr_buffer *packed = &call->lane->legacy_arguments;
    const struct hrr_args_hipSetupArgument *given = call->arguments;
    const struct hrr_value *bytes = hrr_value_find(&call->recorded->inputs, "arg");

    if (!bytes || bytes->kind != HRR_VALUE_BYTES || given->offset > LEGACY_ARGUMENTS_LIMIT ||
        bytes->bytes.size > LEGACY_ARGUMENTS_LIMIT - given->offset)
        return hrr_replay_refuse(call, "its argument does not fit in %d bytes",
                                 LEGACY_ARGUMENTS_LIMIT);
    while (!packed->failed && packed->size < given->offset + bytes->bytes.size)
        hrr_buffer_append(packed, "", 1);
    if (packed->failed)
        return hrr_replay_fail_memory(call);
    if (bytes->bytes.size)
        memcpy(packed->data + given->offset, given->arg, bytes->bytes.size);
    return true;
}

bool hrr_launch_follow(struct hrr_replay_call *call)
{
    if (call->function->effect == HRR_EFFECT_CONFIGURE_LAUNCH)
        hrr_buffer_clear(&call->lane->legacy_arguments);
    return call->function->effect != HRR_EFFECT_SET_ARGUMENT || keep_legacy_argument(call);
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
    void *const *pointers = live_pointer(call, HRR_ROLE_ARGUMENTS);
    void *const *extra = live_pointer(call, HRR_ROLE_EXTRA);

    *launch = (struct hrr_launch){
        .call = call,
        .position = hrr_replay_position(call),
        .kernel = hrr_process_note(call->replay->process, "kernel", call->kernel),
        .stream = hrr_call_stream(call),
        .geometry = call->operation->geometry,
    };
    if (call->function->traits & HRR_TRAIT_CONFIGURED) {
        launch->arguments = (const uint8_t *)call->lane->legacy_arguments.data;
        launch->argument_size = call->lane->legacy_arguments.size;
    }
    if (extra) {
        launch->arguments = extra[1];
        launch->argument_size = *(const size_t *)extra[3];
    }
    return extra || !pointers || pack_arguments(launch, pointers);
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
