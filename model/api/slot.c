#include "model/api/slot.h"

#include "model/api/type.h"

#include <string.h>

struct hrr_slot hrr_slot_by_name(const struct hrr_type *parent, void *memory, const char *name)
{
    return hrr_slot_of(parent, memory, hrr_field_by_name(parent, name));
}

struct hrr_slot hrr_slot_by_role(const struct hrr_type *parent, void *memory, unsigned role)
{
    return hrr_slot_of(parent, memory, hrr_field_by_role(parent, role));
}

uint64_t hrr_slot_load(const struct hrr_slot *slot)
{
    return slot->field ? hrr_integer_load(slot->field->type, slot->memory) : 0;
}

void *hrr_slot_pointer(const struct hrr_slot *slot)
{
    void *pointer = NULL;

    if (slot->field)
        memcpy((void *)&pointer, slot->memory, sizeof(pointer));
    return pointer;
}

bool hrr_field_is_counted(const struct hrr_field *field)
{
    return field->count != 0 || field->count_from != 0;
}

/* `position` is a `count_from` or a `tag_from`. */
static struct hrr_slot sibling(const struct hrr_slot *slot, unsigned position)
{
    const struct hrr_field *field = position ? &slot->parent->fields[position - 1] : NULL;

    return hrr_slot_of(slot->parent, slot->parent_memory, field);
}

static bool load_count(const struct hrr_slot *counter, hrr_memory_reader *read, uint64_t *count)
{
    const struct hrr_type *type = counter->field->type;
    const void *memory = counter->memory;
    uint64_t copy = 0;

    if (type->shape == HRR_SHAPE_POINTER) {
        type = type->element;
        memory = hrr_slot_pointer(counter);
        if (memory && read && !read(&copy, memory, type->size))
            return false;
        if (!memory || read)
            memory = &copy;
    }
    *count = hrr_integer_load(type, memory);
    if (type->shape == HRR_SHAPE_SIGNED && (int64_t)*count < 0)
        *count = 0;
    return true;
}

bool hrr_slot_count(const struct hrr_slot *slot, hrr_memory_reader *read, uint64_t *count)
{
    const struct hrr_field *field = slot->field;
    struct hrr_slot counter = sibling(slot, field->count_from);

    if (counter.field)
        return load_count(&counter, read, count);
    if (field->count)
        *count = field->count;
    else
        *count = field->type->shape == HRR_SHAPE_ARRAY ? field->type->length : 1;
    return true;
}

int64_t hrr_slot_tag(const struct hrr_slot *slot)
{
    struct hrr_slot tag = sibling(slot, slot->field->tag_from);

    return (int64_t)hrr_slot_load(&tag);
}

bool hrr_slot_is_present(const struct hrr_slot *slot)
{
    const struct hrr_field *field = slot->field;

    if (!(field->flags & HRR_FIELD_WHEN) || !field->tag_from)
        return true;
    return hrr_field_names_tag(field, hrr_slot_tag(slot));
}
