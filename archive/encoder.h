/*
 * Encodes values (docs/format.md) into a growing buffer. A zeroed encoder is empty and ready.
 *
 * Failure is sticky: no put reports anything, and whoever commits the buffer checks `failed`.
 * No put changes errno.
 */
#pragma once

#include <hrr/value.h>
#include <string.h>

/* These numbers are part of the format. */
enum hrr_tag {
    HRR_TAG_ABSENT = 0,
    HRR_TAG_NULL = 1,
    HRR_TAG_UNREADABLE = 2,
    HRR_TAG_UNSIGNED = 3,
    HRR_TAG_SIGNED = 4,
    HRR_TAG_FLOAT = 5,
    HRR_TAG_ENUM = 6,
    HRR_TAG_HANDLE = 7,
    HRR_TAG_ADDRESS = 8,
    HRR_TAG_OPAQUE = 9,
    HRR_TAG_TEXT = 10,
    HRR_TAG_BYTES = 11,
    HRR_TAG_PAYLOAD = 12,
    HRR_TAG_KERNEL = 13,
    HRR_TAG_VARIABLE = 14,
    HRR_TAG_LIST = 15,
    HRR_TAG_RECORD = 16,
    HRR_TAG_STRUCT = 17,
    HRR_TAG_END = 18,
    HRR_TAG_KEY = 19,
    HRR_TAG_LABEL = 20,
};

enum {
    HRR_TAG_SHIFT = 3,       /* a tag shares its byte with a small number */
    HRR_TAG_LONG_NUMBER = 7, /* in place of that number: a varint follows */
    HRR_VARINT_MAX = 10,
};

struct hrr_encoder {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed; /* out of memory, or beyond HRR_LIMIT_RECORD_SIZE */
};

bool hrr_encoder_grow(struct hrr_encoder *encoder, size_t more);
void hrr_encoder_free(struct hrr_encoder *encoder);

static inline bool hrr_encoder_reserve(struct hrr_encoder *encoder, size_t more)
{
    return __builtin_expect(more <= encoder->capacity - encoder->size, 1) ||
           hrr_encoder_grow(encoder, more);
}

/* May write all of HRR_VARINT_MAX bytes, whatever it returns. */
static inline uint8_t *hrr_varint_store(uint8_t *to, uint64_t number)
{
    /* Every pointer takes seven bytes, which are spread out at once. */
    if (number >> 42 != 0 && number >> 49 == 0) {
        number = (number & 0xfffffff) | (number >> 28) << 32;
        number = (number & 0x00003fff00003fff) | (number & 0x0fffc0000fffc000) << 2;
        number = (number & 0x007f007f007f007f) | (number & 0x3f803f803f803f80) << 1;
        number |= 0x808080808080;
        memcpy(to, &number, sizeof number);
        return to + 7;
    }
    for (; number >= 0x80; number >>= 7)
        *to++ = (uint8_t)(number | 0x80);
    *to++ = (uint8_t)number;
    return to;
}

static inline uint64_t hrr_zigzag(int64_t integer)
{
    return ((uint64_t)integer << 1) ^ (integer < 0 ? UINT64_MAX : 0);
}

static inline void hrr_put_raw(struct hrr_encoder *encoder, const void *data, size_t size)
{
    if (size == 0 || !hrr_encoder_reserve(encoder, size))
        return;
    memcpy(encoder->data + encoder->size, data, size);
    encoder->size += size;
}

/* Needs room for 1 + HRR_VARINT_MAX bytes. */
static inline uint8_t *hrr_tag_store(uint8_t *to, enum hrr_tag tag, uint64_t number)
{
    if (number < HRR_TAG_LONG_NUMBER) {
        *to = (uint8_t)((uint64_t)tag << HRR_TAG_SHIFT | number);
        return to + 1;
    }
    *to = (uint8_t)(tag << HRR_TAG_SHIFT | HRR_TAG_LONG_NUMBER);
    return hrr_varint_store(to + 1, number);
}

static inline void hrr_put_tag(struct hrr_encoder *encoder, enum hrr_tag tag, uint64_t number)
{
    if (!hrr_encoder_reserve(encoder, 1 + HRR_VARINT_MAX))
        return;
    uint8_t *start = encoder->data;
    encoder->size = (size_t)(hrr_tag_store(start + encoder->size, tag, number) - start);
}

static inline void hrr_put_tagged_text(struct hrr_encoder *encoder, enum hrr_tag tag,
                                       const char *text, size_t length)
{
    hrr_put_tag(encoder, tag, length);
    hrr_put_raw(encoder, text, length);
    hrr_put_raw(encoder, "", 1);
}

/* Single values. */

static inline void hrr_put_absent(struct hrr_encoder *encoder)
{
    hrr_put_tag(encoder, HRR_TAG_ABSENT, 0);
}

static inline void hrr_put_null(struct hrr_encoder *encoder)
{
    hrr_put_tag(encoder, HRR_TAG_NULL, 0);
}

static inline void hrr_put_unreadable(struct hrr_encoder *encoder, uint64_t pointer)
{
    hrr_put_tag(encoder, HRR_TAG_UNREADABLE, pointer);
}

static inline void hrr_put_unsigned(struct hrr_encoder *encoder, uint64_t number)
{
    hrr_put_tag(encoder, HRR_TAG_UNSIGNED, number);
}

static inline void hrr_put_signed(struct hrr_encoder *encoder, int64_t integer)
{
    hrr_put_tag(encoder, HRR_TAG_SIGNED, hrr_zigzag(integer));
}

static inline void hrr_put_float(struct hrr_encoder *encoder, double real)
{
    hrr_put_tag(encoder, HRR_TAG_FLOAT, 0);
    hrr_put_raw(encoder, &real, sizeof real);
}

/* The schema labels an enum or handle that stands where its type says so; see hrr_put_label. */
static inline void hrr_put_enum(struct hrr_encoder *encoder, int64_t integer)
{
    hrr_put_tag(encoder, HRR_TAG_ENUM, hrr_zigzag(integer));
}

static inline void hrr_put_handle(struct hrr_encoder *encoder, uint64_t handle)
{
    hrr_put_tag(encoder, HRR_TAG_HANDLE, handle);
}

static inline void hrr_put_address(struct hrr_encoder *encoder, uint64_t address)
{
    hrr_put_tag(encoder, HRR_TAG_ADDRESS, address);
}

static inline void hrr_put_opaque(struct hrr_encoder *encoder, uint64_t pointer)
{
    hrr_put_tag(encoder, HRR_TAG_OPAQUE, pointer);
}

/* `text` needs no NUL. */
static inline void hrr_put_text(struct hrr_encoder *encoder, const char *text, size_t length)
{
    hrr_put_tagged_text(encoder, HRR_TAG_TEXT, text, length);
}

static inline void hrr_put_string(struct hrr_encoder *encoder, const char *string)
{
    hrr_put_text(encoder, string, strlen(string));
}

static inline void hrr_put_bytes(struct hrr_encoder *encoder, const void *data, size_t size)
{
    hrr_put_tag(encoder, HRR_TAG_BYTES, size);
    hrr_put_raw(encoder, data, size);
}

/* `payload` must come from the writer that this encoder's bytes go to. */
void hrr_put_payload(struct hrr_encoder *encoder, const struct hrr_payload *payload);

static inline void hrr_put_kernel(struct hrr_encoder *encoder, uint64_t id)
{
    hrr_put_tag(encoder, HRR_TAG_KERNEL, id);
}

static inline void hrr_put_variable(struct hrr_encoder *encoder, uint64_t id)
{
    hrr_put_tag(encoder, HRR_TAG_VARIABLE, id);
}

/* Containers. Each lasts until its hrr_put_end, and they nest to HRR_LIMIT_DEPTH. */

static inline void hrr_put_list(struct hrr_encoder *encoder)
{
    hrr_put_tag(encoder, HRR_TAG_LIST, 0);
}

/*
 * A struct or union of the API: one value for each field, in order, and ABSENT for an idle arm.
 * It may stand only where the schema has such a type (through pointers, arrays, lists and a
 * codec's `element`), which names its fields.
 */
static inline void hrr_put_struct(struct hrr_encoder *encoder)
{
    hrr_put_tag(encoder, HRR_TAG_STRUCT, 0);
}

/* Holds pairs of hrr_put_key and one value. It needs no schema. */
static inline void hrr_put_record(struct hrr_encoder *encoder)
{
    hrr_put_tag(encoder, HRR_TAG_RECORD, 0);
}

static inline void hrr_put_end(struct hrr_encoder *encoder)
{
    hrr_put_tag(encoder, HRR_TAG_END, 0);
}

/* Returns `encoder`, for `hrr_put_unsigned(hrr_put_key(encoder, "size"), size)`. */
static inline struct hrr_encoder *hrr_put_key(struct hrr_encoder *encoder, const char *key)
{
    hrr_put_tagged_text(encoder, HRR_TAG_KEY, key, strlen(key));
    return encoder;
}

/* Gives the next value its `label`, where no schema does. Returns `encoder`. */
static inline struct hrr_encoder *hrr_put_label(struct hrr_encoder *encoder, const char *label)
{
    hrr_put_tagged_text(encoder, HRR_TAG_LABEL, label, strlen(label));
    return encoder;
}

/*
 * Puts a whole value with its labels and its items' names, but not its own name. As above, a
 * payload in it must come from this encoder's writer.
 */
void hrr_put_value(struct hrr_encoder *encoder, const struct hrr_value *value);
