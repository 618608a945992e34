#include "playback/engine/code/store.h"

#include "playback/engine/code/bundle.h"

#include <stdlib.h>
#include <string.h>

bool hrr_code_is_fat_binary(const struct hrr_process *process, uint64_t module)
{
    return strcmp(hrr_note_text(hrr_process_note(process, "module", module), "origin"),
                  "fat_binary") == 0;
}

static bool load_object(const struct hrr_code *code, const struct hrr_value *note,
                        struct hrr_buffer *bytes, struct hrr_error *error)
{
    const struct hrr_payload *payload = hrr_value_payload(hrr_value_find(note, "payload"));

    if (!payload)
        return hrr_fail(error, HRR_ERROR_INVALID, "the archive has a code object with no bytes");
    bytes->data = hrr_payload_load(code->replay->process, payload, error);
    bytes->size = bytes->capacity = payload->size;
    return bytes->data != NULL;
}

static bool bundle_objects(const struct hrr_code *code, const struct hrr_object_list *objects,
                           struct hrr_buffer *image, struct hrr_error *error)
{
    struct hrr_bundle bundle = {.count = 0};
    bool succeeded = true;

    for (; succeeded && objects; objects = objects->next) {
        const char *name = hrr_note_text(objects->note, "target");
        struct hrr_buffer object = {0};

        if (hrr_bundle_has(&bundle, name))
            continue;
        succeeded = load_object(code, objects->note, &object, error) &&
                    hrr_bundle_add(&bundle, name, object.data, object.size, error);
        if (!succeeded)
            free(object.data);
    }
    succeeded = succeeded && hrr_bundle_write(&bundle, image, error);
    for (size_t i = 0; i < bundle.count; i++)
        free((void *)bundle.entries[i].data);
    return succeeded;
}

bool hrr_code_image(const struct hrr_code *code, uint64_t module, struct hrr_buffer *image,
                    struct hrr_error *error)
{
    const struct hrr_replacement *replacement = hrr_map_get(&code->replaced_modules, module);
    const struct hrr_object_list *objects = hrr_map_get(&code->objects, module);

    if (replacement)
        return hrr_buffer_append(image, replacement->bundle.data, replacement->bundle.size) ||
               hrr_fail_memory(error);
    if (!objects)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "the archive holds no code for its module");
    if (!*hrr_note_text(objects->note, "target") &&
        !hrr_code_is_fat_binary(code->replay->process, module))
        return load_object(code, objects->note, image, error);
    return bundle_objects(code, objects, image, error);
}

const char *hrr_code_kernel_symbol(const struct hrr_code *code, const struct hrr_value *note)
{
    const struct hrr_replacement *replacement =
        hrr_map_get(&code->replaced_kernels, hrr_note_number(note, "id"));

    return replacement && replacement->symbol ? replacement->symbol : hrr_note_text(note, "name");
}
