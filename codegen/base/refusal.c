#include "codegen/base/refusal.h"

#include "common/arithmetic.h"
#include "common/escape.h"

#include <string.h>

/* Bounds on the work that a file of nothing but mistakes can cause. */
#define LONGEST_SPELLING 96
#define MOST_SUGGESTIONS 200

/* Lines, under keys that sort by file and line. */
static struct hrr_index refusals;

void hrr_refuse(const struct hrr_origin *origin, const char *format, ...)
{
    struct hrr_buffer buffer = {0};
    va_list arguments;
    const char *line;

    hrr_buffer_append_text(&buffer, origin->file);
    if (origin->line)
        hrr_buffer_printf(&buffer, ":%u", origin->line);
    if (origin->key)
        hrr_buffer_printf(&buffer, ": %s", origin->key);
    hrr_buffer_append_text(&buffer, ": ");
    va_start(arguments, format);
    hrr_buffer_vprintf(&buffer, format, arguments);
    va_end(arguments);
    line = hrr_pool_adopt(&buffer);
    hrr_index_put(&refusals, hrr_pool_printf("%s %010u %s", origin->file, origin->line, line),
                  line);
}

/* Two neighbours that changed places are one edit. `right` is within LONGEST_SPELLING. */
static size_t edit_distance(const char *left, const char *right)
{
    size_t rows[3][LONGEST_SPELLING + 1] = {0};
    size_t length = strlen(right);
    size_t i;

    for (size_t j = 0; j <= length; j++)
        rows[0][j] = j;
    for (i = 1; left[i - 1]; i++) {
        const size_t *above = rows[(i - 1) % 3];
        size_t *row = rows[i % 3];

        row[0] = i;
        for (size_t j = 1; j <= length; j++) {
            row[j] = hrr_lesser(above[j - 1] + (left[i - 1] != right[j - 1]),
                                hrr_lesser(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                row[j] = hrr_lesser(row[j], rows[(i - 2) % 3][j - 2] + 1);
        }
    }
    return rows[(i - 1) % 3][length];
}

/* NULL if no known string is near. */
static const char *nearest_spelling(const char *name, struct hrr_list known)
{
    const char *nearest = NULL;
    size_t least = strlen(name) / 2 + 2;

    if (strlen(name) > LONGEST_SPELLING)
        return NULL;
    for (size_t i = 0; i < known.count; i++) {
        size_t distance =
            strcasecmp(known.items[i], name) == 0 ? 0 : edit_distance(known.items[i], name);

        if (distance < least) {
            least = distance;
            nearest = known.items[i];
        }
    }
    return nearest;
}

static bool wants_suggestion(void)
{
    return hrr_refusal_count() < MOST_SUGGESTIONS;
}

void hrr_refuse_unknown(const struct hrr_origin *origin, const char *what, const char *name,
                        struct hrr_list known)
{
    const char *nearest = wants_suggestion() ? nearest_spelling(name, known) : NULL;

    if (nearest)
        hrr_refuse(origin, "unknown %s '%s'; did you mean '%s'?", what, name, nearest);
    else
        hrr_refuse(origin, "unknown %s '%s'", what, name);
}

void hrr_refuse_missing(const struct hrr_origin *origin, const char *what, const char *name,
                        const struct hrr_index *known)
{
    hrr_refuse_unknown(origin, what, name,
                       wants_suggestion() ? hrr_index_names(known) : (struct hrr_list){0});
}

size_t hrr_refusal_count(void)
{
    return refusals.map ? refusals.map->count : 0;
}

void hrr_refusals_print(FILE *stream)
{
    struct hrr_list lines = hrr_index_items(&refusals);

    for (size_t i = 0; i < lines.count; i++) {
        hrr_print_escaped(stream, lines.items[i]);
        fputc('\n', stream);
    }
}

void hrr_refusals_forget(void)
{
    refusals = (struct hrr_index){0};
}
