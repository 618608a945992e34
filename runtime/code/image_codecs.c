/* Code that a call passes in. It is stored on entry, before the program can reuse the buffer. */
#include "archive/encoder.h"
#include "common/file.h"
#include "generated/hrr_capture.h"
#include "model/api/slot.h"
#include "runtime/code/module.h"
#include "runtime/code/recovery.h"
#include "runtime/readable.h"
#include "runtime/session.h"
#include "runtime/walk.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static void put_lost(struct hrr_capture_call *call, const void *pointer)
{
    hrr_put_unreadable(call->encoder, (uintptr_t)pointer);
    call->unreplayable = "its code image could not be stored";
}

/* Closes `image`, which is NULL after `error`. */
static void put_image(struct hrr_capture_call *call, const void *pointer, struct hrr_image *image,
                      const struct hrr_error *error)
{
    if (!image && (error->code == HRR_ERROR_SYSTEM || !hrr_capture_readable(pointer, 1))) {
        hrr_module_reject(error);
        put_lost(call, pointer);
        return;
    }
    call->module = calloc(1, sizeof *call->module);
    if (call->module) {
        hrr_registry_lock();
        if (image)
            hrr_module_store_image(call->module, image, call->device);
        else
            hrr_module_note_foreign(call->module, error, call->device);
        hrr_registry_unlock();
        hrr_put_unsigned(call->encoder, call->module->id);
        if (!call->module->code_objects)
            hrr_recover_image_begin(call->module);
    } else {
        hrr_capture_out_of_memory();
        put_lost(call, pointer);
    }
    hrr_image_close(image);
}

void hrr_capture_codec_image(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    const void *data = hrr_slot_pointer(slot);
    struct hrr_error error;

    if (data)
        put_image(call, data, hrr_image_open(data, HRR_IMAGE_UNKNOWN_SIZE, &error), &error);
    else
        hrr_put_null(call->encoder);
}

/* Whether a path names a file that we can read without taking its bytes from the runtime. */
static bool follow_path(struct hrr_capture_call *call, const char *path)
{
    struct stat status;
    size_t length;

    /* The kernel would check the pointer, but another library may have wrapped stat. */
    if (path && hrr_readable_string(path, PATH_MAX, &length) && stat(path, &status) == 0 &&
        S_ISREG(status.st_mode))
        return true;
    if (path)
        put_lost(call, path);
    else
        hrr_put_null(call->encoder);
    return false;
}

void hrr_capture_codec_image_file(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    const char *path = hrr_slot_pointer(slot);
    struct hrr_error error;

    if (follow_path(call, path))
        put_image(call, path, hrr_image_open_file(path, &error), &error);
}

/* A linker also takes bitcode, alone or in bundles. All but plain code objects is kept whole. */
static void put_link_input(struct hrr_capture_call *call, const void *data, size_t size)
{
    struct hrr_image *image =
        hrr_elf_has_magic(data, size) ? hrr_image_open(data, size, NULL) : NULL;
    struct hrr_module module = {0};

    hrr_registry_lock();
    if (image)
        hrr_module_store_image(&module, image, call->device);
    else
        hrr_module_store_bytes(&module, data, size, call->device);
    hrr_registry_unlock();
    hrr_put_unsigned(call->encoder, module.id);
    hrr_module_clear(&module);
    hrr_image_close(image);
}

void hrr_capture_codec_link_input(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    const void *data = hrr_slot_pointer(slot);
    struct hrr_slot size = hrr_slot_by_name(slot->parent, slot->parent_memory, "size");

    if (!data)
        hrr_put_null(call->encoder);
    else if (hrr_capture_readable(data, hrr_slot_load(&size)))
        put_link_input(call, data, hrr_slot_load(&size));
    else
        put_lost(call, data);
}

void hrr_capture_codec_link_file(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    const char *path = hrr_slot_pointer(slot);
    struct hrr_buffer content = {0};

    if (!follow_path(call, path))
        return;
    if (hrr_file_read(path, HRR_IMAGE_LIMIT, &content, NULL))
        put_link_input(call, content.data, content.size);
    else
        put_lost(call, path);
    hrr_buffer_free(&content);
}

/* The values follow the array of options, and share its count. */
void hrr_capture_codec_jit_values(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    struct hrr_slot options = hrr_slot_of(slot->parent, slot->parent_memory, slot->field - 1);
    const uintptr_t *values = hrr_slot_pointer(slot);
    uint64_t count = 0;

    hrr_slot_count(&options, NULL, &count);
    if (!hrr_walk_follow(call, values, count, sizeof *values))
        return;
    hrr_put_list(call->encoder);
    for (uint64_t i = 0; i < count; i++)
        hrr_put_opaque(call->encoder, values[i]);
    hrr_put_end(call->encoder);
}
