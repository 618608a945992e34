#include "model/api/type.h"

#include <string.h>

const struct hrr_field *hrr_field_by_name(const struct hrr_type *type, const char *name)
{
    for (uint32_t i = 0; type && type->fields && i < type->length; i++) {
        if (strcmp(type->fields[i].name, name) == 0)
            return &type->fields[i];
    }
    return NULL;
}

const struct hrr_field *hrr_field_by_role(const struct hrr_type *type, unsigned role)
{
    for (uint32_t i = 0; type && type->fields && i < type->length; i++) {
        if (type->fields[i].role == role)
            return &type->fields[i];
    }
    return NULL;
}

const struct hrr_enumerator *hrr_enumerator_by_name(const struct hrr_type *type, const char *name)
{
    for (uint32_t i = 0; type && type->enumerators && i < type->length; i++) {
        if (strcmp(type->enumerators[i].name, name) == 0)
            return &type->enumerators[i];
    }
    return NULL;
}

const struct hrr_enumerator *hrr_enumerator_by_value(const struct hrr_type *type, int64_t value)
{
    for (uint32_t i = 0; type && type->enumerators && i < type->length; i++) {
        if (type->enumerators[i].value == value)
            return &type->enumerators[i];
    }
    return NULL;
}

/* Extends the low `type->size` bytes of `value` to 64 bits. */
static uint64_t extend(const struct hrr_type *type, uint64_t value)
{
    uint64_t sign;

    if (type->size == 0 || type->size >= sizeof(value))
        return value;
    sign = UINT64_C(1) << (8 * type->size - 1);
    value &= 2 * sign - 1;
    if (type->shape == HRR_SHAPE_SIGNED || type->shape == HRR_SHAPE_ENUM)
        return (value ^ sign) - sign;
    return value;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a number's low bytes must come first");

uint64_t hrr_integer_load(const struct hrr_type *type, const void *memory)
{
    uint64_t value = 0;

    /* A copy of constant size is one instruction, and capture comes here for every argument. */
    if (type->size == 8)
        memcpy(&value, memory, 8);
    else if (type->size == 4)
        memcpy(&value, memory, 4);
    else if (type->size < 4)
        memcpy(&value, memory, type->size);
    return extend(type, value);
}

bool hrr_integer_store(const struct hrr_type *type, void *memory, uint64_t value)
{
    if (type->size > sizeof(value) || extend(type, value) != value)
        return false;
    memcpy(memory, &value, type->size);
    return true;
}

bool hrr_field_names_tag(const struct hrr_field *field, int64_t tag)
{
    for (unsigned i = 0; i < field->when_count; i++) {
        if (field->when[i] == tag)
            return true;
    }
    return false;
}

const struct hrr_field *hrr_union_arm(const struct hrr_type *type, int64_t tag)
{
    const struct hrr_field *fallback = NULL;

    for (uint32_t i = 0; type && i < type->length; i++) {
        if (hrr_field_names_tag(&type->fields[i], tag))
            return &type->fields[i];
        if (type->fields[i].flags & HRR_FIELD_ELSE)
            fallback = &type->fields[i];
    }
    return fallback;
}
