#include "runtime/code/module.h"

#include "archive/writer.h"
#include "common/code_object/strip.h"
#include "runtime/caveat.h"
#include "runtime/devices.h"
#include "runtime/session.h"
#include "runtime/settings.h"

static uint64_t last_id;

void hrr_module_after_fork(void)
{
    last_id = 0;
}

void hrr_module_reject(const struct hrr_error *error)
{
    const char *kind = "image_malformed";

    if (error->code == HRR_ERROR_NO_MEMORY) {
        hrr_capture_stop(error);
        return;
    }
    if (error->code == HRR_ERROR_UNSUPPORTED)
        kind = "image_unknown";
    else if (error->code == HRR_ERROR_SYSTEM)
        kind = "image_unreadable";
    hrr_capture_caveat(kind, "a code image is not stored: %s", error->message);
}

static void reject_later(struct hrr_module *module, const struct hrr_error *error)
{
    module->rejection = hrr_arena_copy(&module->arena, error, sizeof *error);
    if (!module->rejection || error->code == HRR_ERROR_NO_MEMORY)
        hrr_capture_out_of_memory();
}

static void note_module(struct hrr_module *module)
{
    struct hrr_encoder note = {0};

    module->id = ++last_id;
    hrr_put_unsigned(hrr_put_key(&note, "id"), module->id);
    hrr_put_string(hrr_put_key(&note, "origin"), module->fat_binary ? "fat_binary" : "image");
    hrr_writer_note(hrr_capture_writer(), "module", &note);
}

static void note_code(const struct hrr_module *module, int device, const char *target,
                      const struct hrr_payload *payload)
{
    struct hrr_encoder note = {0};

    hrr_put_unsigned(hrr_put_key(&note, "module"), module->id);
    hrr_put_unsigned(hrr_put_key(&note, "device"), (uint64_t)device);
    hrr_put_string(hrr_put_key(&note, "target"), target);
    hrr_put_payload(hrr_put_key(&note, "payload"), payload);
    hrr_writer_note(hrr_capture_writer(), "code_object", &note);
}

static bool store_elf(const struct hrr_elf *elf, struct hrr_payload *payload)
{
    struct hrr_buffer stripped = {0};
    struct hrr_error error;
    bool stored = false;

    if (hrr_settings()->keep_debug_info)
        stored = hrr_capture_store(elf->data, elf->size, payload);
    else if (hrr_elf_strip(elf, &stripped, &error))
        stored = hrr_capture_store(stripped.data, stripped.size, payload);
    else
        hrr_module_reject(&error);
    hrr_buffer_free(&stripped);
    return stored;
}

static struct hrr_metadata *read_metadata(const struct hrr_elf *elf)
{
    struct hrr_error error;
    struct hrr_metadata *metadata = hrr_metadata_read(elf, &error);

    if (!metadata && error.code == HRR_ERROR_NO_MEMORY)
        hrr_capture_stop(&error);
    else if (!metadata)
        hrr_capture_caveat("metadata", "a code object does not describe its kernels: %s",
                           error.message);
    return metadata;
}

static struct hrr_code_object *store_entry(struct hrr_module *module, struct hrr_image *image,
                                           size_t index)
{
    const struct hrr_image_entry *entry = hrr_image_entry(image, index);
    struct hrr_code_object **end = &module->code_objects;
    struct hrr_code_object code = {.target = entry->target};
    struct hrr_error error;
    struct hrr_elf elf;
    size_t size = 0;

    for (; *end; end = &(*end)->next) {
        if (strcmp((*end)->entry_name, entry->name) == 0)
            return *end;
    }
    const void *data = hrr_image_read(image, index, &size, &error);
    if (!data || !hrr_elf_open(&elf, data, size, &error)) {
        reject_later(module, &error);
        return NULL;
    }
    if (!store_elf(&elf, &code.payload))
        return NULL;
    code.entry_name = hrr_arena_strdup(&module->arena, entry->name);
    *end = code.entry_name ? hrr_arena_copy(&module->arena, &code, sizeof code) : NULL;
    if (*end)
        (*end)->metadata = read_metadata(&elf);
    else
        hrr_capture_out_of_memory();
    return *end;
}

/* Every entry that fits: HIP 6.4 loads the first of them, and 7.2 the most specific. */
static void store_for_device(struct hrr_module *module, struct hrr_image *image, int device)
{
    const struct hrr_target *target = hrr_devices_target(device);

    for (size_t i = hrr_image_next_match(image, target, 0); i < hrr_image_count(image);
         i = hrr_image_next_match(image, target, i + 1)) {
        const struct hrr_code_object *code = store_entry(module, image, i);

        if (code)
            note_code(module, device, code->entry_name, &code->payload);
    }
    /* With code from other entries, the loader is not asked, and a damaged one must be told of. */
    if (module->code_objects && module->rejection && !module->loader_was_asked)
        hrr_module_reject(module->rejection);
}

static void cover_from_fat_binary(struct hrr_module *module, size_t device_count)
{
    struct hrr_error error;
    struct hrr_image *image = hrr_image_open(module->fat_binary, HRR_IMAGE_UNKNOWN_SIZE, &error);

    if (!image) {
        reject_later(module, &error);
        return;
    }
    for (size_t i = module->devices_covered; i < device_count; i++)
        store_for_device(module, image, hrr_devices_used_at(i));
    hrr_image_close(image);
}

/* The image has gone, but a device of the same kind loads the same code. */
static void cover_from_stored(const struct hrr_module *module, size_t device_count)
{
    for (size_t i = module->devices_covered; i < device_count; i++) {
        int device = hrr_devices_used_at(i);

        for (const struct hrr_code_object *code = module->code_objects; code; code = code->next) {
            if (device != module->first_device &&
                hrr_target_runs(hrr_devices_target(device), &code->target))
                note_code(module, device, code->entry_name, &code->payload);
        }
    }
}

bool hrr_module_use(struct hrr_module *module)
{
    size_t device_count = hrr_devices_used_count();
    bool is_new = module->id == 0;

    if (is_new)
        note_module(module);
    if (module->devices_covered < device_count && module->fat_binary && !module->loader_was_asked)
        cover_from_fat_binary(module, device_count);
    else
        cover_from_stored(module, device_count);
    module->devices_covered = device_count;
    return is_new;
}

void hrr_module_store_image(struct hrr_module *module, struct hrr_image *image, int device)
{
    note_module(module);
    module->first_device = device;
    store_for_device(module, image, device);
}

void hrr_module_note_foreign(struct hrr_module *module, const struct hrr_error *error, int device)
{
    note_module(module);
    module->first_device = device;
    reject_later(module, error);
}

void hrr_module_store_loaded(struct hrr_module *module, const struct hrr_buffer *elf, int device)
{
    struct hrr_image *image = elf->size ? hrr_image_open(elf->data, elf->size, NULL) : NULL;

    module->loader_was_asked = true;
    if (image) {
        module->first_device = device;
        module->devices_covered = 0;
        store_for_device(module, image, device);
        hrr_module_use(module);
    } else if (module->rejection) {
        hrr_module_reject(module->rejection);
    }
    hrr_image_close(image);
}

void hrr_module_store_bytes(struct hrr_module *module, const void *data, size_t size, int device)
{
    struct hrr_payload payload;

    note_module(module);
    if (hrr_capture_store(data, size, &payload))
        note_code(module, device, "", &payload);
}

const struct hrr_kernel_metadata *hrr_module_describe(const struct hrr_module *module,
                                                      const char *kernel)
{
    const struct hrr_kernel_metadata *found = NULL;

    for (const struct hrr_code_object *code = module->code_objects; code && !found;
         code = code->next)
        found = code->metadata ? hrr_metadata_find(code->metadata, kernel) : NULL;
    return found;
}
