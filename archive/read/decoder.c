#include "archive/read/decoder.h"

#include "archive/encoder.h"
#include "archive/read/cursor.h"
#include "common/array.h"

#include <stdlib.h>

/* At depth 0 a container has no END, and runs to the last byte. */
static bool decode(struct hrr_decoder *decoder, const struct hrr_schema_type *type, unsigned depth,
                   struct hrr_value *value);

static bool malformed(struct hrr_decoder *decoder, const char *cause)
{
    hrr_fail(&decoder->error, HRR_ERROR_INVALID, "%s", cause);
    return false;
}

static bool take_number(struct hrr_decoder *decoder, uint64_t *number)
{
    const uint8_t *after = hrr_varint_load(decoder->next, decoder->end, number);

    if (!after)
        return malformed(decoder, "a number does not end");
    decoder->next = after;
    return true;
}

static inline bool take_tag(struct hrr_decoder *decoder, unsigned *tag, uint64_t *number)
{
    if (decoder->next == decoder->end)
        return malformed(decoder, "a value is missing");
    *tag = *decoder->next >> HRR_TAG_SHIFT;
    *number = *decoder->next++ & HRR_TAG_LONG_NUMBER;
    return *number != HRR_TAG_LONG_NUMBER || take_number(decoder, number);
}

static const void *take_bytes(struct hrr_decoder *decoder, uint64_t size)
{
    const uint8_t *bytes = decoder->next;

    if (size > (size_t)(decoder->end - bytes)) {
        malformed(decoder, "a value runs past its record");
        return NULL;
    }
    decoder->next += size;
    return bytes;
}

static bool take_copy(struct hrr_decoder *decoder, void *to, size_t size)
{
    const void *bytes = take_bytes(decoder, size);

    if (bytes)
        memcpy(to, bytes, size);
    return bytes != NULL;
}

static const char *take_text(struct hrr_decoder *decoder, uint64_t length)
{
    const char *text = take_bytes(decoder, length);

    if (text && (decoder->next == decoder->end || *decoder->next++ != '\0')) {
        malformed(decoder, "a text does not end with a NUL");
        return NULL;
    }
    return text;
}

/* Moves past the container's end, if it is next. */
static inline bool at_end(struct hrr_decoder *decoder, unsigned depth)
{
    if (decoder->next == decoder->end)
        return depth == 0;
    if (depth == 0 || *decoder->next != HRR_TAG_END << HRR_TAG_SHIFT)
        return false;
    decoder->next++;
    return true;
}

static bool count_values(struct hrr_decoder *decoder, size_t count)
{
    decoder->value_count += count;
    return decoder->value_count <= decoder->value_limit ||
           hrr_fail(&decoder->error, HRR_ERROR_LIMIT, "there are more than %zu values",
                    decoder->value_limit);
}

static bool allocate_items(struct hrr_decoder *decoder, size_t count, struct hrr_value **items)
{
    *items = count > 0 ? hrr_arena_alloc(&decoder->arena, count * sizeof **items) : NULL;
    if (*items || count == 0)
        return true;
    hrr_fail_memory(&decoder->error);
    return false;
}

static bool decode_fields(struct hrr_decoder *decoder, const struct hrr_schema_type *type,
                          unsigned depth, struct hrr_value *record)
{
    struct hrr_value *items;
    bool ended = false;

    if (!count_values(decoder, type->member_count) ||
        !allocate_items(decoder, type->member_count, &items))
        return false;
    for (size_t i = 0; i < type->member_count; i++) {
        const struct hrr_schema_member *field = &type->members[i];

        ended = ended || at_end(decoder, depth);
        if (!ended &&
            !decode(decoder, hrr_schema_type(decoder->schema, field->number), depth, &items[i]))
            return false;
        items[i].name = field->name;
    }
    record->kind = HRR_VALUE_RECORD;
    record->list.items = items;
    record->list.count = type->member_count;
    return ended || at_end(decoder, depth) ||
           malformed(decoder, "there are more values than fields");
}

static const char *take_key(struct hrr_decoder *decoder)
{
    uint64_t length;
    unsigned tag;

    if (!take_tag(decoder, &tag, &length) ||
        (tag != HRR_TAG_KEY && !malformed(decoder, "a key is missing")))
        return NULL;
    return take_text(decoder, length);
}

static bool decode_items(struct hrr_decoder *decoder, const struct hrr_schema_type *type,
                         unsigned depth, enum hrr_value_kind kind, struct hrr_value *container)
{
    size_t base = decoder->stack_size;
    struct hrr_value *items;
    size_t count;

    while (!at_end(decoder, depth)) {
        struct hrr_value item = {0};

        if (kind == HRR_VALUE_RECORD) {
            item.name = take_key(decoder);
            if (!item.name)
                return false;
        }
        if (!count_values(decoder, 1) || !decode(decoder, type, depth, &item))
            return false;
        if (decoder->stack_size == decoder->stack_capacity &&
            !HRR_ARRAY_RESERVE(decoder->stack, decoder->stack_capacity, decoder->stack_size + 1))
            return hrr_fail_memory(&decoder->error);
        decoder->stack[decoder->stack_size++] = item;
    }
    count = decoder->stack_size - base;
    if (!allocate_items(decoder, count, &items))
        return false;
    if (count > 0)
        memcpy(items, decoder->stack + base, count * sizeof *items);
    decoder->stack_size = base;
    container->kind = kind;
    container->list.items = items;
    container->list.count = count;
    return true;
}

static bool decode_container(struct hrr_decoder *decoder, const struct hrr_schema_type *type,
                             unsigned depth, unsigned tag, struct hrr_value *value)
{
    if (depth > HRR_LIMIT_DEPTH)
        return hrr_fail(&decoder->error, HRR_ERROR_LIMIT, "values nest more than %u deep",
                        HRR_LIMIT_DEPTH);
    if (tag != HRR_TAG_STRUCT)
        return decode_items(decoder, type, depth,
                            tag == HRR_TAG_LIST ? HRR_VALUE_LIST : HRR_VALUE_RECORD, value);
    if (!type || type->kind != HRR_TYPE_STRUCT)
        return malformed(decoder, "a struct stands where the schema has none");
    if (!value->label)
        value->label = type->name;
    return decode_fields(decoder, type, depth, value);
}

static bool decode_payload(struct hrr_decoder *decoder, uint64_t size, struct hrr_payload *payload)
{
    payload->size = size;
    return take_number(decoder, &payload->offset) &&
           take_copy(decoder, &payload->hash_low, sizeof payload->hash_low) &&
           take_copy(decoder, &payload->hash_high, sizeof payload->hash_high);
}

/* `value` is zeroed but for its name. */
static bool decode(struct hrr_decoder *decoder, const struct hrr_schema_type *type, unsigned depth,
                   struct hrr_value *value)
{
    static_assert((int)HRR_TAG_VARIABLE == (int)HRR_VALUE_VARIABLE, "single tags are kinds");
    uint64_t number;
    unsigned tag;

    if (!take_tag(decoder, &tag, &number))
        return false;
    if (tag == HRR_TAG_LABEL) {
        value->label = take_text(decoder, number);
        if (!value->label || !take_tag(decoder, &tag, &number))
            return false;
    }
    if (tag == HRR_TAG_LIST || tag == HRR_TAG_RECORD || tag == HRR_TAG_STRUCT)
        return decode_container(decoder, type, depth + 1, tag, value);
    if (tag > HRR_TAG_VARIABLE)
        return malformed(decoder, "a value has a tag that cannot stand there");
    value->kind = (enum hrr_value_kind)tag;
    switch (tag) {
    case HRR_TAG_ABSENT:
    case HRR_TAG_NULL:
        return true;
    case HRR_TAG_SIGNED:
        value->integer = hrr_unzigzag(number);
        return true;
    case HRR_TAG_FLOAT:
        return take_copy(decoder, &value->real, sizeof value->real);
    case HRR_TAG_ENUM:
        value->integer = hrr_unzigzag(number);
        if (!value->label && type && type->kind == HRR_TYPE_ENUM)
            value->label = hrr_schema_enumerator(type, value->integer);
        return true;
    case HRR_TAG_HANDLE:
        value->number = number;
        if (!value->label && type && type->kind == HRR_TYPE_HANDLE)
            value->label = type->name;
        return true;
    case HRR_TAG_TEXT:
    case HRR_TAG_BYTES:
        value->bytes.size = number;
        value->bytes.data =
            tag == HRR_TAG_TEXT ? take_text(decoder, number) : take_bytes(decoder, number);
        return value->bytes.data != NULL;
    case HRR_TAG_PAYLOAD:
        return decode_payload(decoder, number, &value->payload);
    default:
        value->number = number;
        return true;
    }
}

bool hrr_decode_value(struct hrr_decoder *decoder, int64_t type, struct hrr_value *value)
{
    *value = (struct hrr_value){0};
    return decoder->next == decoder->end ||
           decode(decoder, hrr_schema_type(decoder->schema, type), 0, value);
}

bool hrr_decode_fields(struct hrr_decoder *decoder, const struct hrr_schema_type *type,
                       struct hrr_value *record)
{
    *record = (struct hrr_value){0};
    return decode_fields(decoder, type, 0, record);
}

bool hrr_decode_pairs(struct hrr_decoder *decoder, struct hrr_value *record)
{
    *record = (struct hrr_value){.kind = HRR_VALUE_RECORD};
    return decoder->next == decoder->end ||
           decode_items(decoder, NULL, 0, HRR_VALUE_RECORD, record);
}

bool hrr_decode_list(struct hrr_decoder *decoder, struct hrr_value *list)
{
    *list = (struct hrr_value){0};
    return decode_items(decoder, NULL, 0, HRR_VALUE_LIST, list);
}

void hrr_decoder_reset(struct hrr_decoder *decoder)
{
    hrr_arena_reset(&decoder->arena);
    decoder->value_count = 0;
}

void hrr_decoder_free(struct hrr_decoder *decoder)
{
    hrr_arena_free(&decoder->arena);
    free(decoder->stack);
}
