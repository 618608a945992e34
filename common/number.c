#include "common/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char unit_letters[] = "KMGTPE";

/* Consumes one or more digits. Unlike strtoull, it takes no sign or space. */
static bool read_digits(const char **text, uint64_t *number)
{
    const char *first = *text;

    for (*number = 0; **text >= '0' && **text <= '9'; ++*text) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **text - '0', number))
            return false;
    }
    return *text != first;
}

bool hrr_number_parse(const char *text, uint64_t minimum, uint64_t maximum, uint64_t *number,
                      struct hrr_error *error)
{
    const char *rest = text;
    uint64_t value;

    if (!read_digits(&rest, &value) || *rest || value < minimum || value > maximum) {
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text, minimum,
                        maximum);
    }
    *number = value;
    return true;
}

static bool read_unit(const char *text, uint64_t *unit)
{
    text += *text == ' ';
    *unit = 1;
    for (size_t power = 0; unit_letters[power]; power++) {
        if (strncasecmp(text, &unit_letters[power], 1) == 0) {
            *unit <<= 10 * (power + 1);
            text += strcasecmp(text + 1, "iB") == 0 ? 2 : 1;
            break;
        }
    }
    return !*text || strcasecmp(text, "B") == 0;
}

static bool read_size(const char *text, uint64_t *bytes)
{
    uint64_t whole;
    uint64_t fraction = 0;
    __uint128_t denominator = 1;
    __uint128_t total;
    uint64_t unit;

    if (!read_digits(&text, &whole))
        return false;
    if (*text == '.') {
        const char *digit = ++text;

        if (!read_digits(&text, &fraction) || text - digit > 19)
            return false;
        for (; digit < text; digit++)
            denominator *= 10;
    }
    if (!read_unit(text, &unit) || (unit == 1 && fraction))
        return false;
    total = (__uint128_t)whole * unit + (__uint128_t)fraction * unit / denominator;
    if (total > UINT64_MAX)
        return false;
    *bytes = (uint64_t)total;
    return true;
}

bool hrr_size_parse(const char *text, uint64_t *bytes, struct hrr_error *error)
{
    return read_size(text, bytes) ||
           hrr_fail(error, HRR_ERROR_INVALID, "'%s' is not a size, such as 4096, 64M or 1.5G",
                    text);
}

struct hrr_number_text hrr_size_format(uint64_t bytes)
{
    struct hrr_number_text size;
    double scaled = (double)bytes / 1024;
    size_t power = 0;

    if (bytes < 1024) {
        snprintf(size.text, sizeof size.text, "%" PRIu64 " B", bytes);
        return size;
    }
    /* What would round to 1024.0 takes the next unit. */
    for (; scaled >= 1023.95; power++)
        scaled /= 1024;
    snprintf(size.text, sizeof size.text, "%.1f %ciB", scaled, unit_letters[power]);
    return size;
}

struct hrr_number_text hrr_number_format(uint64_t number)
{
    struct hrr_number_text grouped = {0};
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    size_t used = 0;

    for (int index = 0; index < count; index++) {
        if (index > 0 && (count - index) % 3 == 0)
            grouped.text[used++] = ',';
        grouped.text[used++] = digits[index];
    }
    return grouped;
}
