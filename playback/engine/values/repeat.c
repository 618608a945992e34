#include "playback/engine/values/repeat.h"

#include "common/arithmetic.h"
#include "model/api/slot.h"

#include <stdlib.h>
#include <string.h>

void hrr_repeat_table_free(struct hrr_repeat_table *repeats)
{
    for (size_t i = 0; repeats && i < HRR_REPEATS; i++)
        free(repeats->slots[i]);
    free(repeats);
}

struct hrr_repeat *hrr_repeat_table_take(struct hrr_repeat_table **repeats,
                                         const struct hrr_call *recorded, uint64_t generation)
{
    struct hrr_repeat *repeat = hrr_repeat_table_find(*repeats, recorded, generation);
    struct hrr_repeat **slot;

    if (repeat || recorded->repeat == 0)
        return repeat;
    if (!*repeats)
        *repeats = calloc(1, sizeof **repeats);
    if (!*repeats)
        return NULL;
    slot = &(*repeats)->slots[recorded->repeat % HRR_REPEATS];
    if (!*slot)
        *slot = malloc(sizeof **slot);
    repeat = *slot;
    if (!repeat)
        return NULL;
    repeat->number = recorded->repeat;
    repeat->generation = generation;
    repeat->has_operation = repeat->has_image = repeat->is_routine = false;
    return repeat;
}

static bool stands_alone(const struct hrr_field *field)
{
    return !(field->flags & (HRR_FIELD_KEPT | HRR_FIELD_RELEASES)) && !field->tag_from &&
           !hrr_field_is_counted(field);
}

static bool is_plain_value(const struct hrr_type *type)
{
    switch (type->shape) {
    case HRR_SHAPE_UNSIGNED:
    case HRR_SHAPE_SIGNED:
    case HRR_SHAPE_FLOAT:
    case HRR_SHAPE_ENUM:
    case HRR_SHAPE_HANDLE:
        return true;
    case HRR_SHAPE_STRUCT:
        for (size_t i = 0; i < type->length; i++) {
            if (!stands_alone(&type->fields[i]) || !is_plain_value(type->fields[i].type))
                return false;
        }
        return true;
    default:
        return false;
    }
}

/* No plain value needs more alignment than a pointer. */
static size_t room_for(const struct hrr_type *type)
{
    return hrr_round_up(type->size, sizeof(void *));
}

uint32_t hrr_repeat_plain_parameters(const struct hrr_type *parameters)
{
    size_t size = room_for(parameters);
    uint32_t plain = 0;

    for (size_t i = 0; i < parameters->length; i++) {
        const struct hrr_type *type = parameters->fields[i].type;
        bool points = type->shape == HRR_SHAPE_POINTER;
        size_t needed = size + (points ? room_for(type->element) : 0);

        if (stands_alone(&parameters->fields[i]) && needed <= HRR_REPEAT_IMAGE_SIZE &&
            is_plain_value(points ? type->element : type)) {
            plain |= 1U << i;
            size = needed;
        }
    }
    return plain;
}

void hrr_repeat_take_image(struct hrr_repeat *repeat, const struct hrr_type *parameters,
                           const void *arguments)
{
    uint8_t *image = repeat->live.bytes;
    uint8_t *next = image + room_for(parameters);

    repeat->live = (union hrr_repeat_image){0};
    memcpy(image, arguments, parameters->size);
    for (size_t i = 0; i < parameters->length; i++) {
        const struct hrr_type *type = parameters->fields[i].type;
        void **pointer = (void **)(image + parameters->fields[i].offset);

        if (type->shape == HRR_SHAPE_POINTER && *pointer) {
            *pointer = memcpy(next, *pointer, type->element->size);
            next += room_for(type->element);
        }
    }
    repeat->first_word = (uint8_t)(room_for(parameters) / sizeof(uint32_t));
    repeat->end_word = (uint8_t)((size_t)(next - image) / sizeof(uint32_t));
    repeat->before = repeat->live;
    repeat->has_image = true;
}
