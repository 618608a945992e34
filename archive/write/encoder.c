#include "archive/encoder.h"

#include "archive/format.h"

#include <errno.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 256,
    /* Leaves room for what a record puts in front of its values. */
    LARGEST_CAPACITY = HRR_LIMIT_RECORD_SIZE - 64,
};

bool hrr_encoder_grow(struct hrr_encoder *encoder, size_t more)
{
    size_t capacity = encoder->capacity ? encoder->capacity : FIRST_CAPACITY;
    int saved = errno;
    uint8_t *data;

    if (encoder->failed || more > LARGEST_CAPACITY - encoder->size) {
        encoder->failed = true;
        return false;
    }
    while (capacity < encoder->size + more)
        capacity *= 2;
    if (capacity > LARGEST_CAPACITY)
        capacity = LARGEST_CAPACITY;
    data = realloc(encoder->data, capacity);
    errno = saved;
    if (!data) {
        encoder->failed = true;
        return false;
    }
    encoder->data = data;
    encoder->capacity = capacity;
    return true;
}

void hrr_encoder_free(struct hrr_encoder *encoder)
{
    int saved = errno;

    free(encoder->data);
    *encoder = (struct hrr_encoder){0};
    errno = saved;
}

void hrr_put_payload(struct hrr_encoder *encoder, const struct hrr_payload *payload)
{
    uint8_t offset[HRR_VARINT_MAX];

    hrr_put_tag(encoder, HRR_TAG_PAYLOAD, payload->size);
    hrr_put_raw(encoder, offset, (size_t)(hrr_varint_store(offset, payload->offset) - offset));
    hrr_put_raw(encoder, &payload->hash_low, sizeof payload->hash_low);
    hrr_put_raw(encoder, &payload->hash_high, sizeof payload->hash_high);
}

static void put_items(struct hrr_encoder *encoder, const struct hrr_value *container)
{
    bool named = container->kind == HRR_VALUE_RECORD;

    hrr_put_tag(encoder, named ? HRR_TAG_RECORD : HRR_TAG_LIST, 0);
    for (size_t i = 0; i < container->list.count; i++) {
        const struct hrr_value *item = &container->list.items[i];

        if (named)
            hrr_put_key(encoder, item->name ? item->name : "");
        hrr_put_value(encoder, item);
    }
    hrr_put_end(encoder);
}

void hrr_put_value(struct hrr_encoder *encoder, const struct hrr_value *value)
{
    if (value->label)
        hrr_put_label(encoder, value->label);
    switch (value->kind) {
    case HRR_VALUE_ABSENT:
        hrr_put_absent(encoder);
        break;
    case HRR_VALUE_NULL:
        hrr_put_null(encoder);
        break;
    case HRR_VALUE_UNREADABLE:
        hrr_put_unreadable(encoder, value->number);
        break;
    case HRR_VALUE_UNSIGNED:
        hrr_put_unsigned(encoder, value->number);
        break;
    case HRR_VALUE_SIGNED:
        hrr_put_signed(encoder, value->integer);
        break;
    case HRR_VALUE_FLOAT:
        hrr_put_float(encoder, value->real);
        break;
    case HRR_VALUE_ENUM:
        hrr_put_enum(encoder, value->integer);
        break;
    case HRR_VALUE_HANDLE:
        hrr_put_handle(encoder, value->number);
        break;
    case HRR_VALUE_ADDRESS:
        hrr_put_address(encoder, value->number);
        break;
    case HRR_VALUE_OPAQUE:
        hrr_put_opaque(encoder, value->number);
        break;
    case HRR_VALUE_TEXT:
        hrr_put_text(encoder, value->bytes.data, value->bytes.size);
        break;
    case HRR_VALUE_BYTES:
        hrr_put_bytes(encoder, value->bytes.data, value->bytes.size);
        break;
    case HRR_VALUE_PAYLOAD:
        hrr_put_payload(encoder, &value->payload);
        break;
    case HRR_VALUE_KERNEL:
        hrr_put_kernel(encoder, value->number);
        break;
    case HRR_VALUE_VARIABLE:
        hrr_put_variable(encoder, value->number);
        break;
    case HRR_VALUE_LIST:
    case HRR_VALUE_RECORD:
        put_items(encoder, value);
        break;
    }
}
