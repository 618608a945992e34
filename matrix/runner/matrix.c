#include "matrix/runner/matrix.h"

#include "common/buffer.h"

const char *hrr_matrix_text(struct hrr_matrix *matrix, const char *format, ...)
{
    struct hrr_buffer buffer = {0};
    va_list arguments;
    const char *text;

    va_start(arguments, format);
    matrix->arena.failed |= !hrr_buffer_vprintf(&buffer, format, arguments);
    va_end(arguments);
    text = hrr_arena_strdup(&matrix->arena, hrr_buffer_text(&buffer));
    hrr_buffer_free(&buffer);
    return text ? text : "";
}

void hrr_matrix_fail(struct hrr_matrix *matrix, const char *subject, const char *text)
{
    struct hrr_matrix_fault **end = &matrix->faults;

    while (*end)
        end = &(*end)->next;
    *end = hrr_arena_alloc(&matrix->arena, sizeof(**end));
    if (*end)
        **end = (struct hrr_matrix_fault){subject, hrr_matrix_text(matrix, "%s", text), NULL};
    matrix->failures++;
}

void hrr_matrix_fail_function(struct hrr_matrix *matrix, int function, const char *text)
{
    if (!matrix->observations[function].fault)
        matrix->observations[function].fault = text;
}

const struct hrr_matrix_group *hrr_matrix_group_of(const struct hrr_matrix *matrix, int function)
{
    const struct hrr_matrix_group *group =
        hrr_matrix_functions[function].unreachable[matrix->release - hrr_releases];

    if (!group || (group->only_with_one_gpu && matrix->gpus > 1) ||
        (group->only_on_softgpu && !matrix->options.softgpu))
        return NULL;
    return group;
}
