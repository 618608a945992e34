#define HRR_DEFINING_ERRORS
#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct hrr_error *error, const char *cause)
{
    size_t used = strlen(error->message);

    snprintf(error->message + used, sizeof error->message - used, ": %s", cause);
}

bool hrr_fail(struct hrr_error *error, enum hrr_error_code code, const char *format, ...)
{
    va_list arguments;

    if (!error)
        return false;
    error->code = code;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool hrr_fail_errno(struct hrr_error *error, const char *format, ...)
{
    int number = errno;
    char text[128];
    va_list arguments;

    if (!error)
        return false;
    error->code = number == ENOMEM ? HRR_ERROR_NO_MEMORY : HRR_ERROR_SYSTEM;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append_cause(error, strerror_r(number, text, sizeof text));
    return false;
}

bool hrr_fail_memory(struct hrr_error *error)
{
    return hrr_fail(error, HRR_ERROR_NO_MEMORY, "out of memory");
}

bool hrr_fail_within(struct hrr_error *error, const char *format, ...)
{
    char cause[sizeof error->message];
    va_list arguments;

    if (!error)
        return false;
    memcpy(cause, error->message, sizeof cause);
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append_cause(error, cause);
    return false;
}
