#include "playback/engine/values/rebuild.h"

#include "generated/hrr_playback.h"
#include "model/api/slot.h"
#include "model/api/type.h"
#include "playback/engine/handles.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/memory.h"
#include "playback/engine/values/binding.h"
#include "playback/engine/values/callback.h"
#include "playback/engine/values/repeat.h"

#include <hrr/archive.h>
#include <inttypes.h>
#include <string.h>

/* Far above any array that HIP takes, and far below the machine's memory. */
#define STORAGE_LIMIT ((uint64_t)1 << 30)

/* One value on its way into memory: a whole field, or an element in or behind it. */
struct place {
    struct hrr_replay_call *call;
    const struct hrr_slot *slot;
    const struct hrr_type *type;
    void *memory;
    int64_t tag;
};

static bool rebuild(const struct place *place, const struct hrr_value *value);

static bool cannot_express(const struct place *place)
{
    return hrr_replay_refuse(place->call,
                             "HIP %s cannot express the recorded value of %s: replay on the "
                             "recorded release, with --runtime",
                             place->call->replay->release->name, place->slot->field->name);
}

static bool store_word(const struct place *place, uint64_t word)
{
    return hrr_integer_store(place->type, place->memory, word) || cannot_express(place);
}

static bool rebuild_integer(const struct place *place, const struct hrr_value *value)
{
    int64_t number;

    if (value->kind != HRR_VALUE_UNSIGNED && value->kind != HRR_VALUE_SIGNED &&
        value->kind != HRR_VALUE_ENUM)
        return cannot_express(place);
    if (!hrr_enumerator_for(place->call, place->type, value, &number))
        return hrr_replay_refuse(
            place->call, "HIP %s has no %s for %s: replay on the recorded release, with --runtime",
            place->call->replay->release->name, value->label, place->slot->field->name);
    return store_word(place, (uint64_t)number);
}

static bool rebuild_float(const struct place *place, const struct hrr_value *value)
{
    if (value->kind != HRR_VALUE_FLOAT)
        return cannot_express(place);
    if (place->type->size == sizeof(float))
        *(float *)place->memory = (float)value->real;
    else
        *(double *)place->memory = value->real;
    return true;
}

static bool rebuild_handle(const struct place *place, const struct hrr_value *value)
{
    uint64_t live;

    if (value->kind != HRR_VALUE_HANDLE)
        return cannot_express(place);
    if (!hrr_handles_find(place->call->replay->handles, place->type->kind, value->number, &live))
        return hrr_replay_refuse(place->call,
                                 "its %s is not a live %s that a replayed call made: check whether "
                                 "the program had destroyed it",
                                 place->slot->field->name,
                                 hrr_handle_kinds[place->type->kind].name);
    return store_word(place, live);
}

static bool rebuild_address(const struct place *place, const struct hrr_value *value)
{
    void *live = NULL;

    if (value->kind != HRR_VALUE_ADDRESS)
        return cannot_express(place);
    return hrr_replay_memory_address(place->call, place->slot, value->number, &live) &&
           store_word(place, (uintptr_t)live);
}

static bool rebuild_callback(const struct place *place, const struct hrr_value *value)
{
    if (hrr_value_number(value, 1) == 0)
        return true;
    return hrr_callback_admit(place->call, "it takes a function of the recorded program") &&
           store_word(place, (uintptr_t)hrr_callback_stub);
}

static bool is_byte(const struct hrr_type *type)
{
    return type->shape == HRR_SHAPE_CHAR || type->shape == HRR_SHAPE_BYTE;
}

/* `place` is the first of `count` elements. */
static bool rebuild_elements(const struct place *place, uint64_t count,
                             const struct hrr_value *value)
{
    struct place element = *place;

    if (is_byte(place->type) && value->kind == HRR_VALUE_PAYLOAD && value->payload.size <= count)
        return hrr_replay_read_payload(place->call, &value->payload, place->memory);
    if (is_byte(place->type) && (value->kind == HRR_VALUE_TEXT || value->kind == HRR_VALUE_BYTES) &&
        value->bytes.size <= count) {
        memcpy(place->memory, value->bytes.data, value->bytes.size);
        return true;
    }
    if (value->kind != HRR_VALUE_LIST || value->list.count > count)
        return cannot_express(place);
    for (size_t i = 0; i < value->list.count; i++) {
        element.memory = (char *)place->memory + i * place->type->size;
        if (!rebuild(&element, &value->list.items[i]))
            return false;
    }
    return true;
}

static bool rebuild_pointer(const struct place *place, const struct hrr_value *value)
{
    bool counted =
        place->type == place->slot->field->type && hrr_field_is_counted(place->slot->field);
    struct place target = *place;
    uint64_t count = 1;

    target.type = place->type->element;
    if (counted)
        hrr_slot_count(place->slot, NULL, &count);
    if (count > STORAGE_LIMIT / (target.type->size + 1))
        return hrr_replay_refuse(place->call, "%s has %" PRIu64 " elements, beyond replay's limit",
                                 place->slot->field->name, count);
    /* The spare element ends text, and keeps an empty array from being null. */
    target.memory =
        hrr_replay_storage(place->call, place->slot->field, (count + 1) * target.type->size);
    if (!target.memory)
        return false;
    *(void **)place->memory = target.memory;
    if (!hrr_is_recorded(value))
        return true;
    return counted ? rebuild_elements(&target, count, value) : rebuild(&target, value);
}

static bool is_zero(const struct hrr_value *value)
{
    for (size_t i = 0; i < hrr_value_count(value); i++) {
        if (!is_zero(hrr_value_at(value, i)))
            return false;
    }
    return value->kind != HRR_VALUE_UNREADABLE && hrr_value_number(value, 0) == 0 &&
           (value->kind != HRR_VALUE_FLOAT || value->real == 0);
}

/* A field that this runtime lacks is harmless only if the program left it unset. */
static bool check_lost_fields(const struct place *place, const struct hrr_value *record)
{
    if (place->call->replay->release == place->call->replay->recorded_release)
        return true;
    for (size_t i = 0; i < record->list.count; i++) {
        const struct hrr_value *item = &record->list.items[i];

        if (!hrr_field_by_name(place->type, item->name) && !is_zero(item))
            return hrr_replay_refuse(
                place->call,
                "HIP %s has no field %s in %s: replay on the recorded release, with --runtime",
                place->call->replay->release->name, item->name, place->slot->field->name);
    }
    return true;
}

/* Kernels come before their arguments, and counts and tags before what they describe. */
static bool depends_on_siblings(const struct hrr_field *field)
{
    if (field->type->shape == HRR_SHAPE_CODEC)
        return field->type->kind != HRR_CODEC_KERNEL;
    return field->count_from != 0 || field->tag_from != 0;
}

static bool rebuild_slot(struct hrr_replay_call *call, const struct hrr_slot *slot, int64_t tag,
                         const struct hrr_value *value)
{
    static const struct hrr_value absent = {.kind = HRR_VALUE_ABSENT};
    const struct place place = {call, slot, slot->field->type, slot->memory,
                                hrr_tag_for(slot, tag)};
    bool is_output = slot->field->flags & HRR_FIELD_OUT;

    if (!is_output && !hrr_is_recorded(value) && !(slot->field->flags & HRR_FIELD_IN))
        return true;
    return rebuild(&place, value ? value : &absent);
}

/* `skipped` has a bit for each of the first fields that is to be left as it is. */
static bool rebuild_fields(struct hrr_replay_call *call, const struct hrr_type *type, void *memory,
                           int64_t tag, const struct hrr_value *record, uint32_t skipped)
{
    bool has_late = false;

    for (int late = 0; late <= has_late; late++) {
        for (size_t i = 0; i < type->length; i++) {
            struct hrr_slot slot;

            if (i < 32 && skipped >> i & 1)
                continue;
            if (depends_on_siblings(&type->fields[i]) != late) {
                has_late = true;
                continue;
            }
            slot = hrr_slot_of(type, memory, &type->fields[i]);
            if (!rebuild_slot(call, &slot, tag, hrr_item_for(call, type, i, record)))
                return false;
        }
    }
    return true;
}

static bool rebuild_record(const struct place *place, const struct hrr_value *value)
{
    if (value->kind != HRR_VALUE_RECORD)
        return cannot_express(place);
    if (!check_lost_fields(place, value) ||
        !rebuild_fields(place->call, place->type, place->memory, place->tag, value, 0))
        return false;
    if (place->type->shape == HRR_SHAPE_UNION && !hrr_union_arm(place->type, place->tag))
        return hrr_replay_refuse(place->call, "this hrr does not know this kind of %s: upgrade hrr",
                                 place->slot->field->name);
    return true;
}

static bool rebuild_string(const struct place *place, const struct hrr_value *value)
{
    if (value->kind != HRR_VALUE_TEXT)
        return cannot_express(place);
    return store_word(place, (uintptr_t)value->bytes.data);
}

static bool rebuild_array(const struct place *place, const struct hrr_value *value)
{
    struct place first = *place;

    first.type = place->type->element;
    return rebuild_elements(&first, place->type->length, value);
}

static bool rebuild(const struct place *place, const struct hrr_value *value)
{
    enum hrr_shape shape = place->type->shape;

    if (value->kind == HRR_VALUE_NULL)
        return true;
    if (shape == HRR_SHAPE_CODEC)
        return hrr_replay_codecs[place->type->kind](place->call, place->slot, value);
    if (value->kind == HRR_VALUE_UNREADABLE)
        return hrr_replay_refuse(
            place->call,
            "its %s could not be read while recording: check what the program passes there",
            place->slot->field->name);
    if (value->kind == HRR_VALUE_ABSENT && shape != HRR_SHAPE_POINTER)
        return true;
    switch (shape) {
    case HRR_SHAPE_UNSIGNED:
    case HRR_SHAPE_SIGNED:
    case HRR_SHAPE_ENUM:
        return rebuild_integer(place, value);
    case HRR_SHAPE_CHAR:
    case HRR_SHAPE_BYTE:
        return value->kind == HRR_VALUE_TEXT || value->kind == HRR_VALUE_BYTES
                   ? rebuild_elements(place, 1, value)
                   : rebuild_integer(place, value);
    case HRR_SHAPE_FLOAT:
        return rebuild_float(place, value);
    case HRR_SHAPE_STRING:
        return rebuild_string(place, value);
    case HRR_SHAPE_HANDLE:
        return rebuild_handle(place, value);
    case HRR_SHAPE_ADDRESS:
        return rebuild_address(place, value);
    case HRR_SHAPE_CALLBACK:
        return rebuild_callback(place, value);
    case HRR_SHAPE_OPAQUE:
        /* A stub never follows its user data, but HIP 5.2 refuses a host node that has none. */
        return place->call->outcome != HRR_OUTCOME_STUBBED ||
               store_word(place, hrr_value_number(value, 0));
    case HRR_SHAPE_POINTER:
        return rebuild_pointer(place, value);
    case HRR_SHAPE_ARRAY:
        return rebuild_array(place, value);
    case HRR_SHAPE_STRUCT:
    case HRR_SHAPE_UNION:
        return rebuild_record(place, value);
    default:
        return true;
    }
}

static bool rebuild_parameters(struct hrr_replay_call *call, uint32_t skipped)
{
    return rebuild_fields(call, call->signature->arguments, call->arguments, 0,
                          &call->recorded->inputs, skipped);
}

bool hrr_rebuild_arguments(struct hrr_replay_call *call, uint32_t plain_parameters)
{
    struct hrr_repeat *repeat = call->repeat;

    if (!repeat || call->signature->arguments->size > sizeof repeat->live)
        return rebuild_parameters(call, 0);
    if (!repeat->has_image) {
        if (!rebuild_parameters(call, ~plain_parameters))
            return false;
        hrr_repeat_take_image(repeat, call->signature->arguments, call->arguments);
    }
    repeat->live = repeat->before;
    call->arguments = repeat->live.bytes;
    return rebuild_parameters(call, plain_parameters);
}

bool hrr_rebuild_field(struct hrr_replay_call *call, const struct hrr_slot *slot,
                       const struct hrr_value *value)
{
    return rebuild_slot(call, slot, 0, value);
}

void hrr_rebuild_release_handles(struct hrr_replay_call *call)
{
    const struct hrr_type *arguments = call->signature->arguments;

    for (size_t i = 0; call->recorded_status == HRR_HIP_SUCCESS && i < arguments->length; i++) {
        const struct hrr_field *field = &arguments->fields[i];

        if (field->flags & HRR_FIELD_RELEASES)
            hrr_handles_release(
                call->replay->handles, field->type->kind,
                hrr_value_number(hrr_item_for(call, arguments, i, &call->recorded->inputs), 0));
    }
}
