#include "runtime/options.h"

#include "common/number.h"

#include <stdlib.h>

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
