#include "playback/code/bundle.h"
#include "playback/code/store.h"
#include "playback/handles.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool index_objects(struct hrr_code *code, struct hrr_error *error)
{
    const struct hrr_value *note = NULL;

    while ((note = hrr_note_next(code->replay->process, "code_object", note))) {
        struct hrr_map_entry *entry =
            hrr_map_insert(&code->objects, hrr_note_number(note, "module"));
        struct hrr_object_list *item = entry ? malloc(sizeof *item) : NULL;

        if (!item)
            return hrr_fail_memory(error);
        *item = (struct hrr_object_list){note, entry->pointer};
        entry->pointer = item;
    }
    return true;
}

struct hrr_code *hrr_code_new(struct hrr_replay *replay, struct hrr_error *error)
{
    struct hrr_code *code = calloc(1, sizeof *code);

    if (!code) {
        hrr_fail_memory(error);
        return NULL;
    }
    /* The runtime keeps pointers into this, so it lasts as long as the worker. */
    replay->code = code;
    code->replay = replay;
    if (index_objects(code, error) && hrr_code_plan_replacements(code, error) &&
        hrr_code_register(code, error))
        return code;
    return NULL;
}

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

bool hrr_code_is_stub(const struct hrr_replay *replay, uint64_t kernel)
{
    const struct hrr_value *note = hrr_process_note(replay->process, "kernel", kernel);
    uint64_t recorded = hrr_note_number(note, "handle");
    uint64_t live;

    /* hipGetFuncBySymbol makes a hipFunction_t of a registered kernel. */
    return hrr_map_get(&replay->code->stubs, kernel) &&
           !(recorded && hrr_handles_find(replay->handles, HRR_HANDLE_FUNCTION, recorded, &live));
}

void *hrr_code_symbol(struct hrr_code *code, uint64_t variable)
{
    struct hrr_code_variable *found = hrr_map_get(&code->variables, variable);

    if (!found)
        return NULL;
    return found->is_managed ? (void *)&found->managed : found->shadow;
}

void *hrr_code_managed_address(struct hrr_code *code, uint64_t variable)
{
    const struct hrr_code_variable *found = hrr_map_get(&code->variables, variable);

    return found ? found->managed : NULL;
}
