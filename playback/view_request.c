#include "playback/view_request.h"

#include "common/array.h"
#include "common/number.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define MOST_PARTS 5

static bool parse_type(const char *text, struct hrr_view_request *request, struct hrr_error *error)
{
    static const char *const widths[] = {"8", "16", "32", "64"};

    for (size_t i = 0; i < HRR_COUNT(widths) && (*text == 'i' || *text == 'u'); i++) {
        if (strcmp(text + 1, widths[i]) == 0) {
            request->kind = *text;
            request->size = (size_t)1 << i;
            return true;
        }
    }
    if (!hrr_element_parse(text, &request->float_type))
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "'%s' is not a type: give f16, bf16, f32, f64, i8 to i64, or u8 to u64",
                        text);
    request->kind = 'f';
    request->size = hrr_element_size(request->float_type);
    return true;
}

bool hrr_view_request_parse(const char *text, struct hrr_view_request *request,
                            struct hrr_error *error)
{
    char copy[128];
    char *rest = copy;
    char *parts[MOST_PARTS];
    size_t count = 0;

    *request = (struct hrr_view_request){.count = 0};
    snprintf(copy, sizeof copy, "%s", text);
    while (rest && count < MOST_PARTS)
        parts[count++] = strsep(&rest, ":");

    size_t type = count > 3 && isdigit((unsigned char)*parts[2]) ? 3 : 2;
    if (rest || count <= type || count > type + 2 || strlen(text) >= sizeof copy)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "'%s' is not INDEX[:NODE]:ARGUMENT:TYPE[:COUNT], such as 14:1:f32", text);
    return hrr_number_parse(parts[0], 0, INT64_MAX, &request->position.index, error) &&
           (type == 2 ||
            hrr_number_parse(parts[1], 1, INT64_MAX, &request->position.node, error)) &&
           hrr_number_parse(parts[type - 1], 0, UINT16_MAX, &request->argument, error) &&
           parse_type(parts[type], request, error) &&
           (count == type + 1 ||
            hrr_number_parse(parts[type + 1], 1, UINT64_C(1) << 48, &request->count, error));
}
