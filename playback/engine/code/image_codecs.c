/* Code that calls load or link, from memory or from a file. */
#include "common/file.h"
#include "generated/hrr_playback.h"
#include "model/api/slot.h"
#include "playback/engine/code/code.h"
#include "playback/engine/code/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The runtime may read an image at any time until its module is unloaded. */
struct hrr_held_image {
    struct hrr_buffer bytes;
    uint64_t module;
    int descriptor; /* or -1 */
    char path[32];
};

static void free_image(struct hrr_held_image *image)
{
    if (!image)
        return;
    if (image->descriptor >= 0)
        close(image->descriptor);
    hrr_buffer_free(&image->bytes);
    free(image);
}

static bool read_image(struct hrr_replay_call *call, const struct hrr_value *value,
                       struct hrr_buffer *bytes)
{
    struct hrr_error error;

    if (value->kind == HRR_VALUE_UNREADABLE)
        return hrr_replay_refuse(
            call,
            "its code could not be read while recording: see the warnings in hrr-archive info");
    if (hrr_code_image(call->replay->code, hrr_value_number(value, 0), bytes, &error))
        return true;
    if (error.code == HRR_ERROR_NOT_FOUND)
        return hrr_replay_refuse(call, "%s", error.message);
    return hrr_replay_fail(call, &error);
}

/* NULL is reported. */
static struct hrr_held_image *hold_image(struct hrr_replay_call *call,
                                         const struct hrr_value *value)
{
    struct hrr_held_image *image = calloc(1, sizeof *image);

    if (!image) {
        hrr_replay_fail_memory(call);
        return NULL;
    }
    image->descriptor = -1;
    image->module = hrr_value_number(value, 0);
    call->image = image;
    return read_image(call, value, &image->bytes) ? image : NULL;
}

bool hrr_replay_codec_image(struct hrr_replay_call *call, const struct hrr_slot *slot,
                            const struct hrr_value *value)
{
    const struct hrr_held_image *image = hold_image(call, value);

    if (image)
        *(void **)slot->memory = image->bytes.data;
    return image != NULL;
}

bool hrr_replay_codec_image_file(struct hrr_replay_call *call, const struct hrr_slot *slot,
                                 const struct hrr_value *value)
{
    struct hrr_held_image *image = hold_image(call, value);
    struct hrr_error error;

    if (!image)
        return false;
    image->descriptor = memfd_create("hrr-module", MFD_CLOEXEC);
    if (image->descriptor < 0 ||
        !hrr_write_all(image->descriptor, image->bytes.data, image->bytes.size)) {
        hrr_fail_errno(&error, "cannot make a file of the recorded code");
        return hrr_replay_fail(call, &error);
    }
    hrr_buffer_free(&image->bytes);
    snprintf(image->path, sizeof image->path, "/proc/self/fd/%d", image->descriptor);
    *(char **)slot->memory = image->path;
    return true;
}

bool hrr_replay_codec_link_input(struct hrr_replay_call *call, const struct hrr_slot *slot,
                                 const struct hrr_value *value)
{
    const struct hrr_held_image *image = hold_image(call, value);
    struct hrr_slot size = hrr_slot_by_name(slot->parent, slot->parent_memory, "size");

    if (!image)
        return false;
    *(void **)slot->memory = image->bytes.data;
    *(size_t *)size.memory = image->bytes.size;
    return true;
}

bool hrr_replay_codec_link_file(struct hrr_replay_call *call, const struct hrr_slot *slot,
                                const struct hrr_value *value)
{
    return hrr_replay_codec_image_file(call, slot, value);
}

/*
 * Numbers stay. A pointer, to a log or to compiler flags, becomes a list of empty strings: what
 * the options made of the code is recorded when the program loads the result.
 */
bool hrr_replay_codec_jit_values(struct hrr_replay_call *call, const struct hrr_slot *slot,
                                 const struct hrr_value *value)
{
    enum {
        STRING_COUNT = 8192
    };
    static const char *empty_strings[STRING_COUNT];
    uintptr_t *words =
        hrr_replay_storage(call, slot->field, (hrr_value_count(value) + 1) * sizeof *words);

    if (value->kind != HRR_VALUE_LIST)
        return hrr_replay_refuse(
            call, "its %s could not be read while recording: check what the program passes there",
            slot->field->name);
    if (!words)
        return false;
    for (size_t i = 0; i < STRING_COUNT; i++)
        empty_strings[i] = "";
    for (size_t i = 0; i < value->list.count; i++) {
        words[i] = hrr_value_number(&value->list.items[i], 0);
        if (words[i] > UINT32_MAX)
            words[i] = (uintptr_t)empty_strings;
    }
    *(void **)slot->memory = words;
    return true;
}

static void note_module(struct hrr_replay_call *call, uint64_t live)
{
    const struct hrr_held_image *image = call->image;

    if (!hrr_map_put(&call->replay->code->modules, image->module, (void *)live))
        hrr_replay_fail_memory(call);
}

void hrr_code_after(struct hrr_replay_call *call)
{
    struct hrr_map *images = &call->replay->code->images;
    unsigned effect = call->function->effect;
    struct hrr_map_entry *entry = NULL;
    uint64_t live;

    if (effect != HRR_EFFECT_LOAD_MODULE && effect != HRR_EFFECT_UNLOAD_MODULE)
        return;
    if (call->outcome == HRR_OUTCOME_REPLAYED && call->result.status == 0) {
        struct hrr_slot module =
            hrr_slot_by_role(call->signature->arguments, call->arguments, HRR_ROLE_MODULE);

        live = (uintptr_t)(effect == HRR_EFFECT_LOAD_MODULE ? *(void **)hrr_slot_pointer(&module)
                                                            : hrr_slot_pointer(&module));
        entry = hrr_map_insert(images, live);
        if (call->image && module.field->type->element->kind == HRR_HANDLE_MODULE)
            note_module(call, live);
    }
    /* With no entry the image is never freed, which is safe. */
    if (!entry)
        return;
    free_image(entry->pointer);
    entry->pointer = call->image;
    if (!call->image)
        hrr_map_remove(images, live);
}
