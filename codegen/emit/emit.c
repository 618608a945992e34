#include "codegen/emit/emit.h"

#include "codegen/base/text.h"
#include "common/array.h"

#define MATRIX_PATH "generated/hrr_matrix.h"
#define COVERAGE_PATH "docs/coverage.md"
#define BANNER HRR_GENERATED_MARK " from manifest/ and generated/models/. Do not edit."

static const struct {
    const char *path;
    hrr_emitter *emit;
} files[] = {
    {"generated/hrr_api.h", hrr_emit_api_header},
    {"generated/hrr_api.c", hrr_emit_functions},
    {"generated/hrr_api_types.c", hrr_emit_types},
    {"generated/hrr_api_args.h", hrr_emit_args_header},
    {"generated/hrr_invoke.h", hrr_emit_invoke_header},
    {"generated/hrr_invoke.c", hrr_emit_invokers},
    {"generated/hrr_capture.h", hrr_emit_capture_header},
    {"generated/hrr_capture.c", hrr_emit_capture},
    {"generated/hrr_playback.h", hrr_emit_playback_header},
    {"generated/hrr_playback.c", hrr_emit_playback},
    {HRR_SCHEMA_PATH, hrr_emit_schema},
};

/* A file's text so far: the banner that suits its kind. */
static struct hrr_buffer *begin_file(const char *path)
{
    struct hrr_buffer *out = HRR_NEW(struct hrr_buffer);

    if (hrr_text_ends(path, ".h"))
        hrr_buffer_append_text(out, "/* " BANNER " */\n#pragma once\n\n");
    else if (hrr_text_ends(path, ".c"))
        hrr_buffer_append_text(out, "/* " BANNER " */\n");
    else if (hrr_text_ends(path, ".md"))
        hrr_buffer_append_text(out, "<!-- " BANNER " -->\n");
    else
        hrr_buffer_append_text(out, "# " BANNER "\n");
    return out;
}

struct hrr_index hrr_emit_all(const struct hrr_api *api, const struct hrr_matrix_plan *plan)
{
    struct hrr_index outputs = {0};
    struct hrr_buffer *out;

    for (size_t i = 0; i < HRR_COUNT(files); i++) {
        out = begin_file(files[i].path);
        files[i].emit(out, api);
        hrr_index_put(&outputs, files[i].path, hrr_pool_adopt(out));
    }
    out = begin_file(COVERAGE_PATH);
    hrr_emit_coverage(out, api, plan);
    hrr_index_put(&outputs, COVERAGE_PATH, hrr_pool_adopt(out));
    if (plan) {
        out = begin_file(MATRIX_PATH);
        hrr_emit_matrix(out, api, plan);
        hrr_index_put(&outputs, MATRIX_PATH, hrr_pool_adopt(out));
    }
    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_header_model *model = api->models.items[i];

        hrr_index_put(&outputs, hrr_pool_printf(HRR_MODEL_FOLDER "/%s.txt", model->release),
                      hrr_model_format(model));
    }
    return outputs;
}
