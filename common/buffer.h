/*
 * Bytes or text that grow. A zeroed buffer is empty.
 *
 * An append that finds no memory returns false and sets `failed`, and so does every later one. A
 * run of appends therefore needs one check, at its end, and never leaves a hole.
 */
#pragma once

#include "common/error.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

struct hrr_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity; /* always above `size` once allocated, which leaves room for a NUL */
    bool failed;
};

/* Makes room for `extra` more bytes. */
bool hrr_buffer_reserve(struct hrr_buffer *buffer, size_t extra);

/* Adds `size` bytes for the caller to fill, and returns them, or NULL. */
void *hrr_buffer_extend(struct hrr_buffer *buffer, size_t size);

bool hrr_buffer_append(struct hrr_buffer *buffer, const void *data, size_t size);
bool hrr_buffer_append_byte(struct hrr_buffer *buffer, uint8_t byte);
bool hrr_buffer_append_text(struct hrr_buffer *buffer, const char *text);
bool hrr_buffer_printf(struct hrr_buffer *buffer, const char *format, ...) HRR_PRINTF(2, 3);
bool hrr_buffer_vprintf(struct hrr_buffer *buffer, const char *format, va_list arguments)
    HRR_PRINTF(2, 0);

/* The content as a string, good until the next change. Never NULL. */
const char *hrr_buffer_text(struct hrr_buffer *buffer);

/* Hands over the content, with a NUL after it, for the caller to free. NULL if `failed`. */
void *hrr_buffer_take(struct hrr_buffer *buffer);

/* Empties the buffer and forgets a failure, but keeps the memory. */
void hrr_buffer_clear(struct hrr_buffer *buffer);

void hrr_buffer_free(struct hrr_buffer *buffer);
