#include "model/code.h"

#include "archive/notes.h"
#include "common/code_object/bundle.h"

#include <stdlib.h>
#include <string.h>

bool hrr_modules_index(const struct hrr_process *process, struct hrr_map *modules,
                       struct hrr_error *error)
{
    const struct hrr_value *note = NULL;

    while ((note = hrr_note_next(process, "code_object", note))) {
        uint64_t module = hrr_note_number(note, "module");
        struct hrr_object_list *first = hrr_map_get(modules, module);
        struct hrr_object_list *item = malloc(sizeof *item);

        if (!item || (!first && !hrr_map_put(modules, module, item))) {
            free(item);
            return hrr_fail_memory(error);
        }
        *item = (struct hrr_object_list){.note = note, .last = item};
        if (first) {
            first->last->next = item;
            first->last = item;
        }
    }
    return true;
}

void hrr_modules_free(struct hrr_map *modules)
{
    for (struct hrr_map_entry *entry = NULL; (entry = hrr_map_next(modules, entry));) {
        for (struct hrr_object_list *item = entry->pointer, *next; item; item = next) {
            next = item->next;
            free(item);
        }
    }
    hrr_map_free(modules);
}

bool hrr_module_is_fat_binary(const struct hrr_process *process, uint64_t module)
{
    return strcmp(hrr_note_text(hrr_process_note(process, "module", module), "origin"),
                  "fat_binary") == 0;
}

static bool load_object(const struct hrr_process *process, const struct hrr_value *note,
                        struct hrr_buffer *bytes, struct hrr_error *error)
{
    const struct hrr_payload *payload = hrr_value_payload(hrr_value_find(note, "payload"));

    if (!payload)
        return hrr_fail(error, HRR_ERROR_INVALID, "the archive has a code object with no bytes");
    bytes->data = hrr_payload_load(process, payload, error);
    bytes->size = bytes->capacity = payload->size;
    return bytes->data != NULL;
}

static bool bundle_objects(const struct hrr_process *process, const struct hrr_object_list *objects,
                           struct hrr_buffer *image, struct hrr_error *error)
{
    struct hrr_bundle bundle = {.count = 0};
    bool succeeded = true;

    for (; succeeded && objects; objects = objects->next) {
        const char *name = hrr_note_text(objects->note, "target");
        struct hrr_buffer object = {0};

        if (hrr_bundle_has(&bundle, name))
            continue;
        succeeded = load_object(process, objects->note, &object, error) &&
                    hrr_bundle_add(&bundle, name, object.data, object.size, error);
        if (!succeeded)
            free(object.data);
    }
    succeeded = succeeded && hrr_bundle_write(&bundle, image, error);
    for (size_t i = 0; i < bundle.count; i++)
        free((void *)bundle.entries[i].data);
    return succeeded;
}

bool hrr_module_image(const struct hrr_process *process, const struct hrr_object_list *objects,
                      struct hrr_buffer *image, struct hrr_error *error)
{
    if (!*hrr_note_text(objects->note, "target") &&
        !hrr_module_is_fat_binary(process, hrr_note_number(objects->note, "module")))
        return load_object(process, objects->note, image, error);
    return bundle_objects(process, objects, image, error);
}
