#include "model/checkpoint/links.h"

#include "archive/notes.h"
#include "common/array.h"
#include "common/hash.h"
#include "common/pointers.h"

#include <stdlib.h>

struct hrr_object *hrr_object_named(const struct hrr_inventory *inventory, unsigned kind,
                                    uint64_t name)
{
    struct hrr_object *object = hrr_map_get(&inventory->names[kind], name);

    return object && object->references ? object : NULL;
}

struct hrr_object *hrr_object_at(const struct hrr_range_map *ranges, uint64_t address)
{
    const struct hrr_range *range = hrr_range_map_find(ranges, address);

    return range ? range->pointer : NULL;
}

struct hrr_object *hrr_links_make(struct hrr_links *links, int device)
{
    struct hrr_inventory *inventory = links->inventory;
    struct hrr_object *object = malloc(sizeof *object);

    links->failed |= !object;
    if (!object)
        return NULL;
    *object = (struct hrr_object){.next = inventory->objects,
                                  .serial = ++inventory->last_serial,
                                  .references = 1,
                                  .device = device};
    inventory->objects = object;
    return object;
}

void hrr_links_name(struct hrr_links *links, unsigned kind, uint64_t name,
                    struct hrr_object *object)
{
    links->failed |= object && !hrr_map_put(&links->inventory->names[kind], name, object);
}

struct hrr_object *hrr_links_standing(struct hrr_links *links, unsigned kind, uint64_t name)
{
    struct hrr_object *object = hrr_object_named(links->inventory, kind, name);

    if (!object)
        hrr_links_name(links, kind, name, object = hrr_links_make(links, 0));
    return object;
}

/* A list of nodes, or an array of pointers, names one object many times in a row. */
void hrr_links_read(struct hrr_links *links, struct hrr_object *object)
{
    if (!object || (links->count && links->objects[links->count - 1] == object))
        return;
    if (HRR_ARRAY_RESERVE(links->objects, links->capacity, links->count + 1))
        links->objects[links->count++] = object;
    else
        links->failed = true;
}

void hrr_links_change(struct hrr_links *links, struct hrr_object *object)
{
    size_t kept = links->changed_count;

    for (size_t i = 0; i < links->changed_count; i++) {
        if (links->objects[i] == object)
            return;
    }
    for (size_t i = kept; i < links->count; i++) {
        if (links->objects[i] != object)
            links->objects[kept++] = links->objects[i];
    }
    links->count = kept;
    hrr_links_read(links, object);
    if (links->count == kept)
        return;
    links->objects[kept] = links->objects[links->changed_count];
    links->objects[links->changed_count++] = object;
}

static bool read_address(struct hrr_links *links, uint64_t address)
{
    const struct hrr_inventory *inventory = links->inventory;
    struct hrr_object *allocation = hrr_object_at(&inventory->allocations, address);

    hrr_links_read(links, hrr_object_at(&inventory->mappings, address));
    hrr_links_read(links, allocation);
    hrr_links_read(links, hrr_object_named(inventory, HRR_NAME_GLOBAL, address));
    return allocation != NULL;
}

void hrr_links_scan(struct hrr_links *links, const void *data, size_t size)
{
    uint64_t word;

    for (size_t offset = 0; hrr_pointer_next(data, size, &offset, &word);) {
        if (!read_address(links, word))
            read_address(links, word - 1);
        hrr_links_read(links, hrr_object_named(links->inventory, HRR_HANDLE_TEXTURE, word));
        hrr_links_read(links, hrr_object_named(links->inventory, HRR_HANDLE_SURFACE, word));
    }
}

static void read_kernel(struct hrr_links *links, uint64_t id)
{
    const struct hrr_value *note = hrr_process_note(links->inventory->process, "kernel", id);
    struct hrr_object *loaded =
        hrr_object_named(links->inventory, HRR_HANDLE_FUNCTION, hrr_note_number(note, "handle"));

    hrr_links_read(links, loaded ? loaded : hrr_links_standing(links, HRR_NAME_KERNEL, id));
}

static void take_handle(struct hrr_links *links, const struct hrr_field *parameter,
                        struct hrr_new_handle name, bool is_output)
{
    struct hrr_object *object = hrr_object_named(links->inventory, name.kind, name.handle);

    if (name.handle == 0 || name.handle < hrr_handle_kinds[name.kind].reserved_below)
        return;
    links->names_device |= name.kind == HRR_HANDLE_POOL || name.kind == HRR_HANDLE_PHYSICAL ||
                           name.kind == HRR_HANDLE_CONTEXT;
    if (!is_output) {
        hrr_links_read(links, object);
    } else if (object) {
        links->known_output = object;
    } else if (HRR_ARRAY_RESERVE(links->handles, links->handle_capacity, links->handle_count + 1)) {
        links->handles[links->handle_count++] = name;
    } else {
        links->failed = true;
    }
    if (parameter->flags & HRR_FIELD_RELEASES) {
        links->released = object;
        links->released_name = name;
    }
}

static void take_number(struct hrr_links *links, const struct hrr_field *field, uint64_t number)
{
    if (field->role == HRR_ROLE_COLUMNS)
        links->extent[0] = number;
    else if (field->role == HRR_ROLE_HEIGHT)
        links->extent[1] = number;
    else if (field->role == HRR_ROLE_DEPTH)
        links->extent[2] = number;
    else if (field->type->shape == HRR_SHAPE_CODEC)
        links->module = number;
    links->names_device |= field->role == HRR_ROLE_DEVICE;
}

static void take_input(struct hrr_links *links, const struct hrr_field *field,
                       const struct hrr_value *value)
{
    uint64_t words[] = {links->hash, value->kind, hrr_value_number(value, 0)};

    if (value->kind == HRR_VALUE_BYTES || value->kind == HRR_VALUE_TEXT)
        words[2] = hrr_hash_bytes(value->bytes.data, value->bytes.size).low;
    else if (value->kind == HRR_VALUE_FLOAT)
        words[2] = hrr_hash_bytes(&value->real, sizeof value->real).low;
    links->hash = hrr_hash_bytes(words, sizeof words).low;

    if (value->kind == HRR_VALUE_ADDRESS)
        read_address(links, value->number);
    else if (value->kind == HRR_VALUE_BYTES)
        hrr_links_scan(links, value->bytes.data, value->bytes.size);
    else if (value->kind == HRR_VALUE_KERNEL)
        read_kernel(links, value->number);
    else if (value->kind == HRR_VALUE_VARIABLE)
        hrr_links_read(links, hrr_links_standing(links, HRR_NAME_VARIABLE, value->number));
    else if (value->kind == HRR_VALUE_UNSIGNED || value->kind == HRR_VALUE_SIGNED)
        take_number(links, field, value->number);
}

static void walk(struct hrr_links *links, const struct hrr_field *field,
                 const struct hrr_value *value, bool is_output)
{
    const struct hrr_type *type = field->type;
    bool lists_nodes =
        type->shape == HRR_SHAPE_CODEC && type->kind == HRR_CODEC_CAPTURE_DEPENDENCIES;

    while (type->shape == HRR_SHAPE_POINTER || type->shape == HRR_SHAPE_ARRAY)
        type = type->element;
    if (!value)
        return;
    if (value->kind == HRR_VALUE_RECORD &&
        (type->shape == HRR_SHAPE_STRUCT || type->shape == HRR_SHAPE_UNION)) {
        for (size_t i = 0; i < type->length; i++)
            walk(links, &type->fields[i], hrr_value_find(value, type->fields[i].name), is_output);
    } else if (value->kind == HRR_VALUE_RECORD || value->kind == HRR_VALUE_LIST) {
        for (size_t i = 0; i < value->list.count; i++)
            walk(links, field, &value->list.items[i], is_output);
    } else if (value->kind == HRR_VALUE_HANDLE &&
               (type->shape == HRR_SHAPE_HANDLE || lists_nodes)) {
        unsigned kind = lists_nodes ? HRR_HANDLE_NODE : type->kind;

        take_handle(links, field, (struct hrr_new_handle){kind, value->number}, is_output);
    }
    if (!is_output)
        take_input(links, field, value);
}

void hrr_links_find(struct hrr_links *links, const struct hrr_type *parameters,
                    const struct hrr_call *call)
{
    for (size_t i = 0; i < parameters->length; i++) {
        const struct hrr_field *field = &parameters->fields[i];

        if (field->flags & HRR_FIELD_IN)
            walk(links, field, hrr_value_find(&call->inputs, field->name), false);
        if (field->flags & HRR_FIELD_OUT && !(field->flags & HRR_FIELD_MACHINE))
            walk(links, field, hrr_value_find(&call->outputs, field->name), true);
    }
}

void hrr_links_free(struct hrr_links *links)
{
    free((void *)links->objects);
    free(links->handles);
}
