#include "archive/read/decoder.h"

#include "archive/encoder.h"
#include "archive/read/cursor.h"
#include "common/array.h"

#include <stdlib.h>

/* The start of every value. */
struct tag {
    unsigned name;
    uint64_t number;
};

/* Types go by their numbers, since most values never need theirs. */
static bool decode_with_content(struct hrr_decoder *decoder, int64_t type, unsigned depth,
                                struct tag tag, struct hrr_value *value);

static inline bool malformed(struct hrr_decoder *decoder, const char *cause)
{
    hrr_fail(&decoder->error, HRR_ERROR_INVALID, "%s", cause);
    return false;
}

static inline void feed(struct hrr_decoder *decoder, struct hrr_value_bytes bytes)
{
    decoder->next = bytes.data;
    decoder->end = bytes.data + bytes.size;
}

static bool take_number(struct hrr_decoder *decoder, uint64_t *number)
{
    const uint8_t *after = hrr_varint_load(decoder->next, decoder->end, number);

    if (!after)
        return malformed(decoder, "a number does not end");
    decoder->next = after;
    return true;
}

static inline bool take_tag(struct hrr_decoder *decoder, struct tag *tag)
{
    uint64_t long_number;
    uint8_t byte;

    if (decoder->next == decoder->end)
        return malformed(decoder, "a value is missing");
    byte = *decoder->next++;
    *tag = (struct tag){byte >> HRR_TAG_SHIFT, byte & HRR_TAG_LONG_NUMBER};
    if (tag->number != HRR_TAG_LONG_NUMBER)
        return true;
    if (!take_number(decoder, &long_number))
        return false;
    tag->number = long_number;
    return true;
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

/* Moves past the container's end, if it is next. At depth 0 it has none, and runs to the last byte.
 */
static inline bool at_end(struct hrr_decoder *decoder, unsigned depth)
{
    if (decoder->next == decoder->end)
        return depth == 0;
    if (depth == 0 || *decoder->next != HRR_TAG_END << HRR_TAG_SHIFT)
        return false;
    decoder->next++;
    return true;
}

static inline bool count_values(struct hrr_decoder *decoder, size_t count)
{
    decoder->value_count += count;
    return decoder->value_count <= decoder->value_limit ||
           hrr_fail(&decoder->error, HRR_ERROR_LIMIT, "there are more than %zu values",
                    decoder->value_limit);
}

/* The caller fills them. NULL without memory. */
static inline struct hrr_value *allocate_items(struct hrr_decoder *decoder, size_t count)
{
    struct hrr_value *items = decoder->first_items + decoder->first_items_used;

    if (count <= HRR_COUNT(decoder->first_items) - decoder->first_items_used) {
        decoder->first_items_used += count;
        return items;
    }
    items = hrr_arena_array(&decoder->arena, count, sizeof *items);
    if (!items)
        hrr_fail_memory(&decoder->error);
    return items;
}

/* Most values are all in their tags. `value` is zeroed but for its name and label. */
static inline __attribute__((always_inline)) bool decode(struct hrr_decoder *decoder, int64_t type,
                                                         unsigned depth, struct hrr_value *value)
{
    static_assert((int)HRR_TAG_VARIABLE == (int)HRR_VALUE_VARIABLE, "single tags are kinds");
    const struct hrr_schema_type *naming;
    struct tag tag;

    if (!take_tag(decoder, &tag))
        return false;
    switch (tag.name) {
    case HRR_TAG_ABSENT:
    case HRR_TAG_NULL:
        break;
    case HRR_TAG_UNREADABLE:
    case HRR_TAG_UNSIGNED:
    case HRR_TAG_ADDRESS:
    case HRR_TAG_OPAQUE:
    case HRR_TAG_KERNEL:
    case HRR_TAG_VARIABLE:
        value->number = tag.number;
        break;
    case HRR_TAG_SIGNED:
        value->integer = hrr_unzigzag(tag.number);
        break;
    case HRR_TAG_ENUM:
        value->integer = hrr_unzigzag(tag.number);
        naming = hrr_schema_type(decoder->schema, type, HRR_TYPE_ENUM);
        if (naming && !value->label)
            value->label = hrr_schema_enumerator(naming, value->integer);
        break;
    case HRR_TAG_HANDLE:
        value->number = tag.number;
        naming = hrr_schema_type(decoder->schema, type, HRR_TYPE_HANDLE);
        if (naming && !value->label)
            value->label = naming->name;
        break;
    default:
        return decode_with_content(decoder, type, depth, tag, value);
    }
    value->kind = (enum hrr_value_kind)tag.name;
    return true;
}

static inline __attribute__((always_inline)) bool decode_fields(struct hrr_decoder *decoder,
                                                                const struct hrr_schema_type *type,
                                                                unsigned depth,
                                                                struct hrr_value *record)
{
    const struct hrr_schema_member *fields = type->members;
    size_t count = type->member_count;
    struct hrr_value *items = count_values(decoder, count) ? allocate_items(decoder, count) : NULL;

    if (!items)
        return false;
    for (size_t i = 0; i < count; i++)
        items[i] = (struct hrr_value){.name = fields[i].name};
    record->kind = HRR_VALUE_RECORD;
    record->list.items = items;
    record->list.count = count;
    for (size_t i = 0; !at_end(decoder, depth); i++) {
        if (i == count)
            return malformed(decoder, decoder->next == decoder->end
                                          ? "a struct does not end"
                                          : "there are more values than fields");
        if (!decode(decoder, fields[i].number, depth, &items[i]))
            return false;
    }
    return true;
}

static const char *take_key(struct hrr_decoder *decoder)
{
    struct tag tag;

    if (!take_tag(decoder, &tag) ||
        (tag.name != HRR_TAG_KEY && !malformed(decoder, "a key is missing")))
        return NULL;
    return take_text(decoder, tag.number);
}

static bool decode_items(struct hrr_decoder *decoder, int64_t type, unsigned depth,
                         enum hrr_value_kind kind, struct hrr_value *container)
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
    items = allocate_items(decoder, count);
    if (!items)
        return false;
    if (count > 0)
        memcpy(items, decoder->stack + base, count * sizeof *items);
    decoder->stack_size = base;
    container->kind = kind;
    container->list.items = items;
    container->list.count = count;
    return true;
}

static bool decode_container(struct hrr_decoder *decoder, int64_t type, unsigned depth,
                             unsigned tag, struct hrr_value *value)
{
    const struct hrr_schema_type *naming = hrr_schema_type(decoder->schema, type, HRR_TYPE_STRUCT);

    if (depth > HRR_LIMIT_DEPTH)
        return hrr_fail(&decoder->error, HRR_ERROR_LIMIT, "values nest more than %u deep",
                        HRR_LIMIT_DEPTH);
    if (tag != HRR_TAG_STRUCT)
        return decode_items(decoder, type, depth,
                            tag == HRR_TAG_LIST ? HRR_VALUE_LIST : HRR_VALUE_RECORD, value);
    if (!naming)
        return malformed(decoder, "a struct stands where the schema has none");
    if (!value->label)
        value->label = naming->name;
    return decode_fields(decoder, naming, depth, value);
}

static bool decode_payload(struct hrr_decoder *decoder, uint64_t size, struct hrr_payload *payload)
{
    payload->size = size;
    return take_number(decoder, &payload->offset) &&
           take_copy(decoder, &payload->hash_low, sizeof payload->hash_low) &&
           take_copy(decoder, &payload->hash_high, sizeof payload->hash_high);
}

static bool decode_with_content(struct hrr_decoder *decoder, int64_t type, unsigned depth,
                                struct tag tag, struct hrr_value *value)
{
    switch (tag.name) {
    case HRR_TAG_FLOAT:
        value->kind = HRR_VALUE_FLOAT;
        return take_copy(decoder, &value->real, sizeof value->real);
    case HRR_TAG_TEXT:
    case HRR_TAG_BYTES:
        value->kind = (enum hrr_value_kind)tag.name;
        value->bytes.size = tag.number;
        value->bytes.data = tag.name == HRR_TAG_TEXT ? take_text(decoder, tag.number)
                                                     : take_bytes(decoder, tag.number);
        return value->bytes.data != NULL;
    case HRR_TAG_PAYLOAD:
        value->kind = HRR_VALUE_PAYLOAD;
        return decode_payload(decoder, tag.number, &value->payload);
    case HRR_TAG_LIST:
    case HRR_TAG_RECORD:
    case HRR_TAG_STRUCT:
        return decode_container(decoder, type, depth + 1, tag.name, value);
    case HRR_TAG_LABEL:
        /* A second label is refused, which also bounds this recursion. */
        if (value->label)
            break;
        value->label = take_text(decoder, tag.number);
        return value->label && decode(decoder, type, depth, value);
    default:
        break;
    }
    return malformed(decoder, "a value has a tag that cannot stand there");
}

bool hrr_decode_pairs(struct hrr_decoder *decoder, struct hrr_value_bytes bytes,
                      struct hrr_value *record)
{
    feed(decoder, bytes);
    *record = (struct hrr_value){0};
    return decode_items(decoder, 0, 0, HRR_VALUE_RECORD, record);
}

bool hrr_decode_list(struct hrr_decoder *decoder, struct hrr_value_bytes bytes,
                     struct hrr_value *list)
{
    feed(decoder, bytes);
    *list = (struct hrr_value){0};
    return decode_items(decoder, 0, 0, HRR_VALUE_LIST, list);
}

bool hrr_decode_parameters(struct hrr_decoder *decoder, const struct hrr_schema_function *function,
                           struct hrr_value_bytes entry, struct hrr_value_bytes returned,
                           struct hrr_call *call)
{
    feed(decoder, entry);
    if (!decode_fields(decoder, &function->parameters, 0, &call->inputs))
        return false;
    feed(decoder, returned);
    return (returned.size == 0 || decode(decoder, function->result_type, 0, &call->result)) &&
           decode_fields(decoder, &function->parameters, 0, &call->outputs);
}

void hrr_decoder_free(struct hrr_decoder *decoder)
{
    hrr_arena_free(&decoder->arena);
    free(decoder->stack);
}
