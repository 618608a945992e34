#include "runtime/options.h"

#include "common/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool hrr_fill_parse(const char *text, uint8_t *byte, struct hrr_error *error)
{
    char *end = NULL;
    bool is_hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    unsigned long number = strtoul(text, &end, is_hexadecimal ? 16 : 10);

    if (text[0] < '0' || text[0] > '9' || *end || number > UINT8_MAX)
        return hrr_fail(error, HRR_ERROR_INVALID, "'%s' is not a byte, such as 0 or 0xcd", text);
    *byte = (uint8_t)number;
    return true;
}

bool hrr_max_size_parse(const char *text, uint64_t *size, struct hrr_error *error)
{
    return hrr_size_parse(text, size, error) &&
           (*size > 0 || hrr_fail(error, HRR_ERROR_INVALID, "nothing fits in 0 bytes"));
}

bool hrr_keep_last_parse(const char *text, uint64_t *launches, struct hrr_error *error)
{
    return hrr_number_parse(text, 1, INT64_MAX, launches, error);
}

/* What follows `prefix`, unless that is nothing. */
static const char *after(const char *prefix, const char *text)
{
    size_t length = strlen(prefix);

    return strncmp(text, prefix, length) == 0 && text[length] ? text + length : NULL;
}

static bool parse_seconds(const char *text, uint64_t *ns, struct hrr_error *error)
{
    char *end = NULL;
    double seconds = strtod(text, &end);

    if (*end || !(seconds >= 0 && seconds <= 1e9))
        return hrr_fail(error, HRR_ERROR_INVALID, "'%s' is not a number of seconds", text);
    *ns = (uint64_t)(seconds * 1e9);
    return true;
}

/* The program may change its folder. */
static bool parse_path(const char *text, struct hrr_moment *moment, struct hrr_error *error)
{
    char folder[PATH_MAX] = "";

    if (*text != '/' && !getcwd(folder, sizeof folder))
        return hrr_fail_errno(error, "cannot name the current folder");
    return (size_t)snprintf(moment->text, sizeof moment->text, "%s%s%s", folder, *folder ? "/" : "",
                            text) < sizeof moment->text ||
           hrr_fail(error, HRR_ERROR_LIMIT, "the path is too long");
}

bool hrr_moment_parse(const char *text, struct hrr_moment *moment, struct hrr_error *error)
{
    const char *rest;

    *moment = (struct hrr_moment){HRR_MOMENT_PROFILER, .number = 0};
    if ((rest = after("launch:", text))) {
        moment->kind = HRR_MOMENT_LAUNCH;
        return hrr_number_parse(rest, 0, INT64_MAX, &moment->number, error);
    }
    if ((rest = after("seconds:", text))) {
        moment->kind = HRR_MOMENT_SECONDS;
        return parse_seconds(rest, &moment->number, error);
    }
    if ((rest = after("file:", text))) {
        moment->kind = HRR_MOMENT_FILE;
        return parse_path(rest, moment, error);
    }
    if ((rest = after("range:", text))) {
        moment->kind = HRR_MOMENT_RANGE;
        return (size_t)snprintf(moment->text, sizeof moment->text, "%s", rest) <
                   sizeof moment->text ||
               hrr_fail(error, HRR_ERROR_LIMIT, "the name is too long");
    }
    return strcmp(text, "profiler") == 0 ||
           hrr_fail(error, HRR_ERROR_INVALID,
                    "'%s' is none of launch:N, seconds:S, range:NAME, profiler and file:PATH",
                    text);
}
