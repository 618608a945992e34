#include "model/checkpoint/values.h"

#include "archive/notes.h"
#include "common/array.h"

#include <stdlib.h>

static bool is_new(struct hrr_script *script, struct hrr_map *copied, uint64_t id)
{
    if (script->is_in_place || hrr_map_find(copied, id))
        return false;
    if (hrr_map_insert(copied, id))
        return true;
    hrr_script_fail_memory(script);
    return false;
}

/* If `device_key` names a device that is left out, so is the note. */
static void copy_note(struct hrr_script *script, const struct hrr_value *note,
                      const char *device_key)
{
    const struct hrr_value *device =
        device_key && script->only_device >= 0 ? hrr_value_find(note, device_key) : NULL;
    struct hrr_encoder fields = {0};

    if (!note || (device && hrr_value_number(device, 0) != (uint64_t)script->only_device))
        return;
    for (size_t i = 0; i < hrr_value_count(note); i++) {
        const struct hrr_value *item = hrr_value_at(note, i);

        hrr_put_key(&fields, item->name ? item->name : "");
        if (item == device)
            hrr_put_unsigned(&fields, 0);
        else
            hrr_script_put(script, &fields, NULL, item);
    }
    hrr_writer_note(script->writer, note->name, &fields);
}

/* A note that refers to others is a record of plain numbers, so this never recurses deeply. */
static void need_symbol(struct hrr_script *script, const char *name, struct hrr_map *copied,
                        uint64_t id)
{
    const struct hrr_value *note = hrr_process_note(script->process, name, id);

    if (note && is_new(script, copied, id)) {
        hrr_script_need_module(script, hrr_note_number(note, "module"));
        copy_note(script, note, NULL);
    }
}

void hrr_script_need_module(struct hrr_script *script, uint64_t module)
{
    const struct hrr_value *note = NULL;

    if (!is_new(script, &script->modules, module))
        return;
    copy_note(script, hrr_process_note(script->process, "module", module), NULL);
    while ((note = hrr_note_next(script->process, "code_object", note))) {
        if (hrr_note_number(note, "module") == module)
            copy_note(script, note, "device");
    }
    while ((note = hrr_note_next(script->process, "variable", note))) {
        if (hrr_note_number(note, "module") == module &&
            strcmp(hrr_note_text(note, "kind"), "managed") == 0)
            need_symbol(script, "variable", &script->variables, hrr_note_number(note, "id"));
    }
}

void hrr_script_copy_notes(struct hrr_script *script)
{
    static const char *const follow_calls[] = {"module",   "code_object",  "kernel",    "variable",
                                               "isolated", "unreplayable", "checkpoint"};
    const struct hrr_value *notes = &hrr_process_info(script->process)->notes;

    for (size_t i = 0; i < hrr_value_count(notes); i++) {
        const struct hrr_value *note = hrr_value_at(notes, i);
        bool is_wanted = true;

        for (size_t j = 0; j < HRR_COUNT(follow_calls); j++)
            is_wanted &= strcmp(note->name, follow_calls[j]) != 0;
        is_wanted &= !script->drops_output || strcmp(note->name, "device_output") != 0;
        if (is_wanted || hrr_note_number(note, "gap"))
            copy_note(script, note, strcmp(note->name, "device") == 0 ? "ordinal" : NULL);
        if (strcmp(note->name, "variable") == 0 &&
            hrr_note_number(note, "id") > script->last_variable)
            script->last_variable = hrr_note_number(note, "id");
    }
}

uint64_t hrr_script_add_variable(struct hrr_script *script, uint64_t module, const char *name,
                                 uint64_t size)
{
    struct hrr_encoder note = {0};

    hrr_script_need_module(script, module);
    hrr_put_unsigned(hrr_put_key(&note, "id"), ++script->last_variable);
    hrr_put_string(hrr_put_key(&note, "name"), name);
    hrr_put_unsigned(hrr_put_key(&note, "module"), module);
    hrr_put_string(hrr_put_key(&note, "kind"), "global");
    hrr_put_unsigned(hrr_put_key(&note, "size"), size);
    hrr_put_opaque(hrr_put_key(&note, "handle"), 0);
    hrr_put_unsigned(hrr_put_key(&note, "constant"), 0);
    hrr_put_unsigned(hrr_put_key(&note, "external"), 0);
    hrr_writer_note(script->writer, "variable", &note);
    return script->last_variable;
}

static void put_payload(struct hrr_script *script, struct hrr_encoder *encoder,
                        struct hrr_payload payload)
{
    struct hrr_error error;

    if (!script->is_in_place && !hrr_writer_find_payload(script->writer, &payload)) {
        void *bytes = hrr_payload_load(script->process, &payload, &error);

        if (bytes)
            hrr_writer_payload(script->writer, bytes, payload.size, &payload);
        else
            hrr_script_fail(script, &error);
        free(bytes);
    }
    hrr_put_payload(encoder, &payload);
}

/* The type that names a value's parts, as in the archive's schema. */
static const struct hrr_type *innermost(const struct hrr_type *type)
{
    while (type && (type->shape == HRR_SHAPE_POINTER || type->shape == HRR_SHAPE_ARRAY ||
                    type->shape == HRR_SHAPE_CODEC))
        type = type->element;
    return type;
}

static bool is_struct(const struct hrr_type *type, const struct hrr_value *value)
{
    /* A codec may put a record of its own around the struct. */
    return type && (type->shape == HRR_SHAPE_STRUCT || type->shape == HRR_SHAPE_UNION) &&
           value->kind == HRR_VALUE_RECORD && type->length > 0 &&
           hrr_value_find(value, type->fields[0].name);
}

static void put_container(struct hrr_script *script, struct hrr_encoder *encoder,
                          const struct hrr_type *type, const struct hrr_value *value)
{
    if (is_struct(type, value)) {
        hrr_put_struct(encoder);
        for (size_t i = 0; i < type->length; i++)
            hrr_script_put(script, encoder, type->fields[i].type,
                           hrr_value_find(value, type->fields[i].name));
    } else {
        hrr_put_tag(encoder, value->kind == HRR_VALUE_LIST ? HRR_TAG_LIST : HRR_TAG_RECORD, 0);
        for (size_t i = 0; i < value->list.count; i++) {
            const struct hrr_value *item = &value->list.items[i];

            if (value->kind == HRR_VALUE_RECORD)
                hrr_put_key(encoder, item->name ? item->name : "");
            hrr_script_put(script, encoder, type, item);
        }
    }
    hrr_put_end(encoder);
}

static bool names_module(const struct hrr_type *type)
{
    return type && type->shape == HRR_SHAPE_CODEC &&
           (type->kind == HRR_CODEC_IMAGE || type->kind == HRR_CODEC_IMAGE_FILE ||
            type->kind == HRR_CODEC_LINK_INPUT || type->kind == HRR_CODEC_LINK_FILE);
}

void hrr_script_put(struct hrr_script *script, struct hrr_encoder *encoder,
                    const struct hrr_type *type, const struct hrr_value *value)
{
    struct hrr_value plain = value ? *value : (struct hrr_value){0};

    if (plain.kind == HRR_VALUE_KERNEL)
        need_symbol(script, "kernel", &script->kernels, plain.number);
    else if (plain.kind == HRR_VALUE_VARIABLE)
        need_symbol(script, "variable", &script->variables, plain.number);
    else if (plain.kind == HRR_VALUE_UNSIGNED && names_module(type))
        hrr_script_need_module(script, plain.number);

    /* The schema gives the label again. */
    if (innermost(type))
        plain.label = NULL;
    if (plain.kind == HRR_VALUE_PAYLOAD)
        put_payload(script, encoder, plain.payload);
    else if (plain.kind == HRR_VALUE_LIST || plain.kind == HRR_VALUE_RECORD)
        put_container(script, encoder, innermost(type), &plain);
    else
        hrr_put_value(encoder, &plain);
}
