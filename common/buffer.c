#include "common/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64
};

static bool fail(struct hrr_buffer *buffer)
{
    buffer->failed = true;
    return false;
}

bool hrr_buffer_reserve(struct hrr_buffer *buffer, size_t extra)
{
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : FIRST_CAPACITY;
    uint8_t *data;

    if (buffer->failed || extra >= PTRDIFF_MAX - buffer->size)
        return fail(buffer);
    if (buffer->size + extra < buffer->capacity)
        return true;
    if (capacity <= buffer->size + extra)
        capacity = buffer->size + extra + 1;
    data = realloc(buffer->data, capacity);
    if (!data)
        return fail(buffer);
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void *hrr_buffer_extend(struct hrr_buffer *buffer, size_t size)
{
    if (!hrr_buffer_reserve(buffer, size))
        return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

bool hrr_buffer_append(struct hrr_buffer *buffer, const void *data, size_t size)
{
    void *place = hrr_buffer_extend(buffer, size);

    if (place && size)
        memcpy(place, data, size);
    return place != NULL;
}

bool hrr_buffer_append_byte(struct hrr_buffer *buffer, uint8_t byte)
{
    return hrr_buffer_append(buffer, &byte, 1);
}

bool hrr_buffer_append_text(struct hrr_buffer *buffer, const char *text)
{
    return hrr_buffer_append(buffer, text, strlen(text));
}

bool hrr_buffer_vprintf(struct hrr_buffer *buffer, const char *format, va_list arguments)
{
    char brief[256]; /* spares most texts a second formatting */
    va_list copy;
    int length;
    char *place;

    va_copy(copy, arguments);
    length = vsnprintf(brief, sizeof brief, format, copy);
    va_end(copy);
    if (length < 0)
        return fail(buffer);
    place = hrr_buffer_extend(buffer, (size_t)length);
    if (!place)
        return false;
    if ((size_t)length < sizeof brief)
        memcpy(place, brief, (size_t)length + 1);
    else
        vsnprintf(place, (size_t)length + 1, format, arguments);
    return true;
}

bool hrr_buffer_printf(struct hrr_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    bool ok;

    va_start(arguments, format);
    ok = hrr_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
    return ok;
}

const char *hrr_buffer_text(struct hrr_buffer *buffer)
{
    if (!buffer->data)
        return "";
    buffer->data[buffer->size] = '\0';
    return (const char *)buffer->data;
}

void *hrr_buffer_take(struct hrr_buffer *buffer)
{
    uint8_t *data = NULL;

    if (hrr_buffer_reserve(buffer, 0)) {
        data = buffer->data;
        data[buffer->size] = '\0';
        buffer->data = NULL;
    }
    hrr_buffer_free(buffer);
    return data;
}

void hrr_buffer_clear(struct hrr_buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

void hrr_buffer_free(struct hrr_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct hrr_buffer){0};
}
