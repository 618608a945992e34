/* Describes a function and its types in the notes, so that the archive names its own values. */
#include "archive/write/guard.h"
#include "archive/write/part.h"
#include "common/array.h"

#include <stdlib.h>

struct description {
    struct hrr_writer *writer;
    struct hrr_encoder content;
    /* Types that got their numbers here, in order. They may refer to one another. */
    const struct hrr_type **types;
    size_t type_count;
    size_t type_capacity;
};

/* The type that names the values of `type`, or NULL if they need no names. */
static const struct hrr_type *naming_type(const struct hrr_type *type)
{
    while (type && (type->shape == HRR_SHAPE_POINTER || type->shape == HRR_SHAPE_ARRAY ||
                    type->shape == HRR_SHAPE_CODEC))
        type = type->element;
    if (type && (type->shape == HRR_SHAPE_ENUM || type->shape == HRR_SHAPE_HANDLE ||
                 type->shape == HRR_SHAPE_STRUCT || type->shape == HRR_SHAPE_UNION))
        return type;
    return NULL;
}

static void put_type_number(struct description *description, const struct hrr_type *of)
{
    struct hrr_map *numbers = &description->writer->type_numbers;
    const struct hrr_type *type = naming_type(of);
    struct hrr_map_entry *entry;

    if (!type) {
        hrr_put_unsigned(&description->content, 0);
        return;
    }
    entry = hrr_map_insert(numbers, (uintptr_t)type);
    if (!entry || !HRR_ARRAY_RESERVE(description->types, description->type_capacity,
                                     description->type_count + 1)) {
        description->content.failed = true;
        return;
    }
    if (entry->number == 0) {
        entry->number = numbers->count;
        description->types[description->type_count++] = type;
    }
    hrr_put_unsigned(&description->content, entry->number);
}

static void put_fields(struct description *description, const struct hrr_type *type)
{
    for (uint32_t i = 0; type && i < type->length; i++) {
        hrr_put_string(&description->content, type->fields[i].name ? type->fields[i].name : "");
        put_type_number(description, type->fields[i].type);
    }
}

static void put_type(struct description *description, const struct hrr_type *type)
{
    struct hrr_encoder *content = &description->content;

    hrr_put_string(content, type->name ? type->name : "");
    if (type->shape == HRR_SHAPE_ENUM) {
        hrr_put_unsigned(content, HRR_TYPE_ENUM);
        for (uint32_t i = 0; i < type->length; i++) {
            hrr_put_string(content, type->enumerators[i].name);
            hrr_put_signed(content, type->enumerators[i].value);
        }
    } else if (type->shape == HRR_SHAPE_HANDLE) {
        hrr_put_unsigned(content, HRR_TYPE_HANDLE);
    } else {
        hrr_put_unsigned(content, HRR_TYPE_STRUCT);
        put_fields(description, type);
    }
}

static bool describe(struct hrr_writer *writer, unsigned function, struct hrr_error *error)
{
    struct description description = {.writer = writer};
    const struct hrr_signature *signature;
    struct hrr_encoder records = {0}, function_content;
    bool ok;

    if (!writer->options.release)
        return hrr_fail(error, HRR_ERROR_INVALID, "a call came before its runtime was known");
    signature = &writer->options.release->signatures[function];
    hrr_put_string(&description.content, writer->options.functions[function].name);
    put_type_number(&description, signature->result ? signature->result->type : NULL);
    put_fields(&description, signature->arguments);
    /* The function goes last, so that notes which are cut off never have it without its types. */
    function_content = description.content;
    description.content = (struct hrr_encoder){0};
    for (size_t i = 0; i < description.type_count; i++) {
        description.content.size = 0;
        put_type(&description, description.types[i]);
        hrr_journal_frame(&writer->notes, &records, HRR_RECORD_TYPE, &description.content);
    }
    hrr_journal_frame(&writer->notes, &records, HRR_RECORD_FUNCTION, &function_content);
    ok = hrr_part_commit_notes(writer, &records, error);
    hrr_encoder_free(&records);
    hrr_encoder_free(&description.content);
    hrr_encoder_free(&function_content);
    free(description.types);
    return ok;
}

uint32_t hrr_part_describe_function(struct hrr_writer *writer, unsigned function)
{
    struct hrr_guard guard = hrr_guard_enter();
    struct hrr_error error;
    uint32_t number;

    pthread_mutex_lock(&writer->notes_lock);
    number = writer->api_numbers[function];
    if (number == 0 && describe(writer, function, &error)) {
        number = ++writer->api_count;
        writer->api_numbers[function] = number;
    }
    pthread_mutex_unlock(&writer->notes_lock);
    if (number == 0)
        hrr_writer_stop(writer, error.message);
    hrr_guard_leave(guard);
    return number;
}

void hrr_writer_set_release(struct hrr_writer *writer, const struct hrr_release *release)
{
    pthread_mutex_lock(&writer->notes_lock);
    writer->options.release = release;
    pthread_mutex_unlock(&writer->notes_lock);
}
