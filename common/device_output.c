#include "common/device_output.h"

#include "common/buffer.h"
#include "common/import.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static hrr_message_sink *_Atomic listener;
static _Thread_local struct hrr_buffer message;
static _Thread_local bool expects_conversion;

/*
 * Text and conversions take turns. Text before a conversion comes as "%.*s", and the text that ends
 * the message as "%s", even where they are empty.
 */
static HRR_PRINTF(1, 0) void add_piece(const char *format, va_list arguments)
{
    bool is_last = !expects_conversion && strcmp(format, "%s") == 0;

    if (expects_conversion && *format && format[strlen(format) - 1] == 'p')
        hrr_buffer_append_text(&message, format);
    else
        hrr_buffer_vprintf(&message, format, arguments);
    expects_conversion = !expects_conversion && !is_last;
    if (!is_last)
        return;
    listener(message.failed ? NULL : hrr_buffer_text(&message), message.size + 1);
    hrr_buffer_free(&message);
}

static HRR_PRINTF(2, 0) int overhear(FILE *stream, const char *format, va_list arguments)
{
    int saved_errno = errno;
    va_list copy;

    va_copy(copy, arguments);
    add_piece(format, copy);
    va_end(copy);
    errno = saved_errno;
    return vfprintf(stream, format, arguments);
}

static HRR_PRINTF(3, 0) int overhear_fortified(FILE *stream, int level, const char *format,
                                               va_list arguments)
{
    (void)level;
    return overhear(stream, format, arguments);
}

bool hrr_device_output_listen(void (*function)(void), hrr_message_sink *sink)
{
    bool hears_plain;

    listener = sink;
    hears_plain = hrr_import_redirect(function, "vfprintf", (void (*)(void))overhear);
    return hrr_import_redirect(function, "__vfprintf_chk", (void (*)(void))overhear_fortified) ||
           hears_plain;
}
