/* hrr_api.h and hrr_api.c: the constants, and what is true in every release. */
#include "codegen/base/text.h"
#include "codegen/emit/emit.h"
#include "codegen/emit/spelling.h"

#include <inttypes.h>

static void emit_constants(struct hrr_buffer *out, const char *kind, struct hrr_list names,
                           const char *first, const char *last)
{
    hrr_buffer_printf(out, "enum {\n");
    if (first)
        hrr_buffer_printf(out, "    %s,\n", hrr_spell_constant(kind, first));
    for (size_t i = 0; i < names.count; i++)
        hrr_buffer_printf(out, "    %s,\n", hrr_spell_constant(kind, names.items[i]));
    if (last)
        hrr_buffer_printf(out, "    %s,\n", hrr_spell_constant(kind, last));
    hrr_buffer_printf(out, "};\n\n");
}

void hrr_emit_api_header(struct hrr_buffer *out, const struct hrr_api *api)
{
    const struct hrr_list *words = api->vocabulary.words;

    hrr_buffer_printf(out, "#include \"common/api.h\"\n\nenum {\n");
    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];

        hrr_buffer_printf(out, "    HRR_API_%s,\n", function->name);
    }
    hrr_buffer_printf(out, "    HRR_API_COUNT,\n};\n\n/* The manifest defines these words. */\n");
    emit_constants(out, "effect", words[HRR_WORD_EFFECT], "none", "count");
    emit_constants(out, "role", words[HRR_WORD_ROLE], "none", NULL);
    emit_constants(out, "codec", words[HRR_WORD_CODEC], NULL, "count");
    emit_constants(out, "handle", api->vocabulary.handles, NULL, "count");
    for (size_t i = 0; i < words[HRR_WORD_TRAIT].count; i++)
        hrr_buffer_printf(out, "#define %s (1u << %zu)\n",
                          hrr_spell_constant("trait", words[HRR_WORD_TRAIT].items[i]), i);
    hrr_buffer_printf(out,
                      "\nenum { HRR_RELEASE_COUNT = %zu };\n\n"
                      "extern const struct hrr_function hrr_functions[HRR_API_COUNT];\n\n"
                      "/* The oldest is first. */\n"
                      "extern const struct hrr_release hrr_releases[HRR_RELEASE_COUNT];\n\n"
                      "/* Each of these ends with a zeroed item. */\n"
                      "extern const struct hrr_handle_kind hrr_handle_kinds[];\n"
                      "extern const struct hrr_binding hrr_bindings[];\n",
                      api->models.count);
}

static void emit_traits(struct hrr_buffer *out, struct hrr_list traits)
{
    struct hrr_index constants = {0};

    for (size_t i = 0; i < traits.count; i++) {
        const struct hrr_node *trait = traits.items[i];

        hrr_index_put(&constants, hrr_spell_constant("trait", trait->text), NULL);
    }
    if (traits.count)
        hrr_buffer_printf(out, ", .traits = %s", hrr_text_join(hrr_index_names(&constants), " | "));
}

static void emit_function(struct hrr_buffer *out, const struct hrr_api *api,
                          const struct hrr_api_function *function)
{
    const struct hrr_function_entry *entry = function->entry;

    hrr_buffer_printf(out, "    {\"%s\", .replay_class = %s, .base = HRR_API_%s", function->name,
                      hrr_spell_constant("class", hrr_class_names[function->replay_class]),
                      function->base->name);
    if (entry->effect)
        hrr_buffer_printf(out, ", .effect = %s", hrr_spell_constant("effect", entry->effect->text));
    emit_traits(out, entry->traits);
    if (entry->capture)
        hrr_buffer_printf(out, ", .capture_hook = %zu",
                          hrr_list_place(api->vocabulary.capture_hooks, entry->capture));
    if (entry->replay)
        hrr_buffer_printf(out, ", .replay_hook = %zu",
                          hrr_list_place(api->vocabulary.replay_hooks, entry->replay));
    if (entry->pending)
        hrr_buffer_printf(out, ", .pending = true");
    if (function->own && function->own->per_thread)
        hrr_buffer_printf(out, ", .per_thread = true");
    if (function->own && function->own->mangled)
        hrr_buffer_printf(out, ",\n     .mangled = \"%s\"", function->own->mangled);
    if (function->reason)
        hrr_buffer_printf(out, ",\n     .reason = %s", hrr_text_literal(function->reason));
    hrr_buffer_printf(out, "},\n");
}

static void emit_binding(struct hrr_buffer *out, const struct hrr_binding_entry *binding)
{
    struct hrr_index lines = {0};

    for (size_t i = 0; i < binding->functions.count; i++) {
        const struct hrr_node *function = binding->functions.items[i];

        hrr_index_put(&lines, hrr_pool_printf("        HRR_API_%s,\n", function->text), NULL);
    }
    hrr_buffer_printf(out, "    {\"%s\", \"%s\", (const uint16_t[]){\n%s    }, %zu},\n",
                      binding->role, binding->architecture,
                      hrr_text_join(hrr_index_names(&lines), ""), binding->functions.count);
}

void hrr_emit_functions(struct hrr_buffer *out, const struct hrr_api *api)
{
    struct hrr_list handles = hrr_index_items(&api->manifest->handles);
    struct hrr_list bindings = hrr_index_items(&api->manifest->bindings);

    hrr_buffer_printf(out, "#include \"generated/hrr_api.h\"\n\n"
                           "const struct hrr_function hrr_functions[HRR_API_COUNT] = {\n");
    for (size_t i = 0; i < api->functions.count; i++)
        emit_function(out, api, api->functions.items[i]);
    hrr_buffer_printf(out, "};\n\nconst struct hrr_handle_kind hrr_handle_kinds[] = {\n");
    for (size_t i = 0; i < handles.count; i++) {
        const struct hrr_handle_entry *handle = handles.items[i];

        hrr_buffer_printf(out, "    {\"%s\", %s, %" PRIu64 "},\n", handle->name,
                          hrr_text_literal(handle->untranslatable), handle->reserved_below);
    }
    hrr_buffer_printf(out, "    {0},\n};\n\nconst struct hrr_binding hrr_bindings[] = {\n");
    for (size_t i = 0; i < bindings.count; i++)
        emit_binding(out, bindings.items[i]);
    hrr_buffer_printf(out, "    {0},\n};\n");
}
