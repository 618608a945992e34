/* docs/coverage.md: what replay does with each function. */
#include "codegen/base/text.h"
#include "codegen/emit/emit.h"

#include <string.h>

static const char *const class_meanings[HRR_CLASS_LIMIT] = {
    [HRR_CLASS_REAL] = "Made again, from the generated tables",
    [HRR_CLASS_MANUAL] = "Made again by a named hook",
    [HRR_CLASS_NOOP] = "Skipped, since no later result can depend on it",
    [HRR_CLASS_UNREPLAYABLE] = "Refused by name",
    [HRR_CLASS_UNCLASSIFIED] = "Skipped with a warning, and the verdict is `inconclusive`",
};

static const char *releases_of(const struct hrr_api *api, const struct hrr_api_function *function)
{
    struct hrr_list releases = {0};

    for (size_t i = 0; i < api->models.count; i++) {
        if (function->forms[i].declared)
            hrr_list_add(&releases,
                         ((const struct hrr_header_model *)api->models.items[i])->release);
    }
    return releases.count == api->models.count ? "all" : hrr_text_join(releases, ", ");
}

/* As text that stays inside its cell. */
static void emit_prose(struct hrr_buffer *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\|<[*`", *text))
            hrr_buffer_append_byte(out, '\\');
        hrr_buffer_append_byte(out, (uint8_t)*text < ' ' ? ' ' : (uint8_t)*text);
    }
}

static bool is_never_run(const struct hrr_api *api, const struct hrr_matrix_plan *plan,
                         const struct hrr_api_function *function)
{
    for (size_t i = 0; plan && i < api->models.count; i++) {
        if (function->forms[i].declared && plan->is_run[i])
            return false;
    }
    return plan != NULL;
}

static void emit_row(struct hrr_buffer *out, const struct hrr_api *api,
                     const struct hrr_matrix_plan *plan, const struct hrr_api_function *function)
{
    hrr_buffer_printf(out, "| `%s` | %s | %s%s | ", function->name,
                      hrr_class_names[function->replay_class], releases_of(api, function),
                      is_never_run(api, plan, function) ? " (generated from headers, never run)"
                                                        : "");
    if (function->base != function)
        hrr_buffer_printf(out, "as `%s`", function->base->name);
    else if (function->entry->pending)
        hrr_buffer_printf(out, "refused until its hook is written");
    else if (function->reason)
        emit_prose(out, function->reason);
    hrr_buffer_printf(out, " |\n");
}

static void emit_unrun_releases(struct hrr_buffer *out, const struct hrr_api *api,
                                const struct hrr_matrix_plan *plan)
{
    struct hrr_list releases = {0};

    for (size_t i = 0; plan && i < api->models.count; i++) {
        if (!plan->is_run[i])
            hrr_list_add(&releases,
                         ((const struct hrr_header_model *)api->models.items[i])->release);
    }
    if (releases.count)
        hrr_buffer_printf(
            out,
            "\nThe tables for HIP %s were generated from headers, and have never been "
            "run.\nThe functions that no other release has are marked below.\n",
            hrr_text_join(releases, " and "));
}

void hrr_emit_coverage(struct hrr_buffer *out, const struct hrr_api *api,
                       const struct hrr_matrix_plan *plan)
{
    size_t counts[HRR_CLASS_LIMIT];

    hrr_api_count_classes(api, counts);
    hrr_buffer_printf(out,
                      "# API coverage\n\n"
                      "All %zu functions are recorded. A function's class says what replay does "
                      "with it;\n[the matrix](matrix.md) tests that by running it.\n\n"
                      "| Class | Functions | At replay |\n|---|--:|---|\n",
                      api->functions.count);
    for (size_t i = 0; i < HRR_CLASS_LIMIT; i++)
        hrr_buffer_printf(out, "| %s | %zu | %s |\n", hrr_class_names[i], counts[i],
                          class_meanings[i]);
    emit_unrun_releases(out, api, plan);
    hrr_buffer_printf(out, "\n| Function | Class | Declared in | Note |\n|---|---|---|---|\n");
    for (size_t i = 0; i < api->functions.count; i++)
        emit_row(out, api, plan, api->functions.items[i]);
}
