#include "playback/engine/values/compare.h"

#include "common/array.h"
#include "generated/hrr_playback.h"
#include "model/api/slot.h"
#include "model/api/type.h"
#include "playback/engine/handles.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/memory.h"
#include "playback/engine/values/binding.h"
#include "playback/engine/values/handle_lists.h"

#include <hrr/archive.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* One live value: a whole field, or an element in or behind it. */
struct compared_place {
    struct hrr_replay_call *call;
    const struct hrr_slot *slot;
    const struct hrr_type *type;
    void *memory;
};

struct shown {
    char text[96];
};

static bool compare(const struct compared_place *place, const struct hrr_value *value);

static bool differs(const struct compared_place *place, const char *actual, const char *expected)
{
    const char *name = place->slot->field->name ? place->slot->field->name : "result";
    const struct hrr_detail details[] = {
        {"output", name, 0}, {"expected", expected, 0}, {"actual", actual, 0}};
    char text[512];

    snprintf(text, sizeof text, "its %s is %s, where the recording has %s", name, actual, expected);
    hrr_replay_add(place->call, HRR_SECTION_DIVERGENCE, text, details, HRR_COUNT(details));
    place->call->outcome = HRR_OUTCOME_DIVERGED;
    return true;
}

static struct shown show_word(const struct hrr_type *type, uint64_t word)
{
    const struct hrr_enumerator *named =
        type->shape == HRR_SHAPE_ENUM ? hrr_enumerator_by_value(type, (int64_t)word) : NULL;
    struct shown shown;

    if (named)
        snprintf(shown.text, sizeof shown.text, "%s", named->name);
    else if (type->shape == HRR_SHAPE_HANDLE || type->shape == HRR_SHAPE_ADDRESS)
        snprintf(shown.text, sizeof shown.text, "0x%" PRIx64, word);
    else
        snprintf(shown.text, sizeof shown.text, "%" PRId64, (int64_t)word);
    return shown;
}

static bool words_differ(const struct compared_place *place, uint64_t actual, uint64_t expected)
{
    return differs(place, show_word(place->type, actual).text,
                   show_word(place->type, expected).text);
}

static bool compare_integer(const struct compared_place *place, const struct hrr_value *value)
{
    uint64_t actual = hrr_integer_load(place->type, place->memory);
    int64_t expected;

    if (!hrr_enumerator_for(place->call, place->type, value, &expected))
        return differs(place, show_word(place->type, actual).text, value->label);
    return actual == (uint64_t)expected || words_differ(place, actual, (uint64_t)expected);
}

static bool compare_float(const struct compared_place *place, const struct hrr_value *value)
{
    double actual =
        place->type->size == sizeof(float) ? *(float *)place->memory : *(double *)place->memory;
    struct shown shown[2];

    if (actual == value->real || (isnan(actual) && isnan(value->real)))
        return true;
    snprintf(shown[0].text, sizeof shown[0].text, "%.17g", actual);
    snprintf(shown[1].text, sizeof shown[1].text, "%.17g", value->real);
    return differs(place, shown[0].text, shown[1].text);
}

static bool compare_handle(const struct compared_place *place, const struct hrr_value *value)
{
    uint64_t live = hrr_integer_load(place->type, place->memory);
    uint64_t recorded = hrr_value_number(value, 0);

    if ((live == 0) != (recorded == 0))
        return words_differ(place, live, recorded);
    return hrr_handles_bind(place->call->replay->handles, place->type->kind, recorded, live) ||
           hrr_replay_fail_memory(place->call);
}

static bool compare_address(const struct compared_place *place, const struct hrr_value *value)
{
    uint64_t live = hrr_integer_load(place->type, place->memory);
    uint64_t recorded = hrr_value_number(value, 0);

    return hrr_replay_memory_same_address(place->call, recorded, live) ||
           words_differ(place, live, recorded);
}

static bool compare_string(const struct compared_place *place, const struct hrr_value *value)
{
    const char *actual = *(const char **)place->memory;
    const char *expected = hrr_value_text(value, NULL);

    if (actual && expected ? strcmp(actual, expected) == 0 : actual == expected)
        return true;
    return differs(place, actual ? actual : "null", expected ? expected : "null");
}

static bool compare_bytes(const struct compared_place *place, uint64_t count,
                          const struct hrr_value *value)
{
    /* Text is followed by its NUL, which keeps a longer one from passing. */
    size_t size = value->bytes.size + (value->kind == HRR_VALUE_TEXT && value->bytes.size < count);
    bool same = value->kind == HRR_VALUE_PAYLOAD
                    ? hrr_payload_matches(&value->payload, place->memory, count)
                    : size <= count && memcmp(place->memory, value->bytes.data, size) == 0;

    return same || differs(place, "some bytes", "others");
}

/* `place` is the first of `count` elements. A count that differs is an output of its own. */
static bool compare_elements(const struct compared_place *place, uint64_t count,
                             const struct hrr_value *value)
{
    struct compared_place element = *place;

    if (value->kind == HRR_VALUE_TEXT || value->kind == HRR_VALUE_BYTES ||
        value->kind == HRR_VALUE_PAYLOAD)
        return compare_bytes(place, count * place->type->size, value);
    if (place->type->shape == HRR_SHAPE_HANDLE)
        return hrr_lists_pair(place->call, place->type->kind, value, place->memory, count, false);
    for (size_t i = 0; i < count && i < hrr_value_count(value); i++) {
        element.memory = (char *)place->memory + i * place->type->size;
        if (!compare(&element, hrr_value_at(value, i)))
            return false;
    }
    return true;
}

/* How many elements were set aside for an output, whatever the runtime now says that it has. */
static uint64_t room_of(const struct compared_place *place)
{
    const struct hrr_slot *slot = place->slot;
    const struct hrr_replay_call *call = place->call;
    uint64_t count = 0;
    uint64_t room;

    hrr_slot_count(slot, NULL, &count);
    if (slot->parent != call->signature->arguments || !slot->field->count_from)
        return count;
    room = hrr_value_number(
        hrr_item_for(call, slot->parent, slot->field->count_from - 1U, &call->recorded->inputs), 0);
    return count < room ? count : room;
}

static bool compare_pointer(const struct compared_place *place, const struct hrr_value *value)
{
    struct compared_place target = {place->call, place->slot, place->type->element,
                                    *(void **)place->memory};

    if (value->kind == HRR_VALUE_NULL && !target.memory)
        return true;
    if (!target.memory)
        return differs(place, "null", "a value");
    if (place->type == place->slot->field->type && hrr_field_is_counted(place->slot->field))
        return compare_elements(&target, room_of(place), value);
    return compare(&target, value);
}

static bool compare_fields(struct hrr_replay_call *call, const struct hrr_type *type, void *memory,
                           const struct hrr_value *record)
{
    for (size_t i = 0; i < type->length; i++) {
        const struct hrr_field *field = &type->fields[i];
        struct hrr_slot slot;

        if ((field->flags & (HRR_FIELD_MACHINE | HRR_FIELD_OMIT)) ||
            (type == call->signature->arguments && !(field->flags & HRR_FIELD_OUT)))
            continue;
        slot = hrr_slot_of(type, memory, field);
        if (!compare(&(struct compared_place){call, &slot, field->type, slot.memory},
                     hrr_item_for(call, type, i, record)))
            return false;
    }
    return true;
}

static bool compare(const struct compared_place *place, const struct hrr_value *value)
{
    if (!hrr_is_recorded(value) || value->kind == HRR_VALUE_UNREADABLE)
        return true;
    switch (place->type->shape) {
    case HRR_SHAPE_UNSIGNED:
    case HRR_SHAPE_SIGNED:
    case HRR_SHAPE_ENUM:
        return compare_integer(place, value);
    case HRR_SHAPE_FLOAT:
        return compare_float(place, value);
    case HRR_SHAPE_STRING:
        return compare_string(place, value);
    case HRR_SHAPE_HANDLE:
        return compare_handle(place, value);
    case HRR_SHAPE_ADDRESS:
        return compare_address(place, value);
    case HRR_SHAPE_POINTER:
        return compare_pointer(place, value);
    case HRR_SHAPE_ARRAY:
        return compare_elements(
            &(struct compared_place){place->call, place->slot, place->type->element, place->memory},
            place->type->length, value);
    case HRR_SHAPE_STRUCT:
    case HRR_SHAPE_UNION:
        return compare_fields(place->call, place->type, place->memory, value);
    case HRR_SHAPE_CODEC:
        return value->kind == HRR_VALUE_NULL ||
               hrr_replay_codecs[place->type->kind](place->call, place->slot, value);
    default:
        return true;
    }
}

bool hrr_compare_outputs(struct hrr_replay_call *call)
{
    const struct hrr_field *result = call->signature->result;
    const struct hrr_slot slot = {.field = result, .memory = &call->result};

    if (!compare_fields(call, call->signature->arguments, call->arguments,
                        &call->recorded->outputs))
        return false;
    if (hrr_returns_status(call->signature) || (result->flags & HRR_FIELD_MACHINE))
        return true;
    return compare(&(struct compared_place){call, &slot, result->type, slot.memory},
                   &call->recorded->result);
}
