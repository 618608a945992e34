#include "codegen/emit/emit.h"

#include "codegen/base/text.h"
#include "common/array.h"

#define MATRIX_PATH "generated/hrr_matrix.h"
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
    {"docs/coverage.md", hrr_emit_coverage},
};

static const char *banner_for(const char *path)
{
    if (hrr_text_ends(path, ".h"))
        return "/* " BANNER " */\n#pragma once\n\n";
    if (hrr_text_ends(path, ".c"))
        return "/* " BANNER " */\n";
    return hrr_text_ends(path, ".md") ? "<!-- " BANNER " -->\n" : "# " BANNER "\n";
}

struct hrr_index hrr_emit_all(const struct hrr_api *api, const struct hrr_plan *plan)
{
    struct hrr_index outputs = {0};

    for (size_t i = 0; i < HRR_COUNT(files); i++) {
        struct hrr_buffer out = {0};

        hrr_buffer_append_text(&out, banner_for(files[i].path));
        files[i].emit(&out, api);
        hrr_index_put(&outputs, files[i].path, hrr_pool_adopt(&out));
    }
    if (plan) {
        struct hrr_buffer out = {0};

        hrr_buffer_append_text(&out, banner_for(MATRIX_PATH));
        hrr_emit_matrix(&out, api, plan);
        hrr_index_put(&outputs, MATRIX_PATH, hrr_pool_adopt(&out));
    }
    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_model *model = api->models.items[i];

        hrr_index_put(&outputs, hrr_pool_printf(HRR_MODEL_FOLDER "/%s.txt", model->release),
                      hrr_model_format(model));
    }
    return outputs;
}
