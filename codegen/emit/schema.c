/*
 * schema.txt: each function, and each value that an archive of any release can hold for it, as
 * "PATH MEANING". Whether one revision reads another's archives is then a question about lines.
 */
#include "codegen/base/text.h"
#include "codegen/emit/emit.h"
#include "codegen/emit/spelling.h"
#include "codegen/join/subject.h"

#define RESULT "result"

static void add_field(struct hrr_index *lines, const char *parent, const char *name,
                      const struct hrr_field *field)
{
    const struct hrr_type *type = hrr_type_innermost(field->type);
    const char *path = hrr_pool_printf("%s.%s", parent, name);

    if (field->flags & HRR_FIELD_OMIT)
        return;
    hrr_index_put(lines, hrr_pool_printf("%s %s", path, hrr_spell_meaning(field)), NULL);
    for (uint32_t i = 0; type->fields && i < type->length; i++)
        add_field(lines, path, type->fields[i].name, &type->fields[i]);
}

static void emit_function(struct hrr_buffer *out, const struct hrr_api *api,
                          const struct hrr_api_function *function)
{
    struct hrr_index lines = {0};
    struct hrr_list sorted;

    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_api_form *form = &function->forms[i];

        if (!form->definition)
            continue;
        for (uint32_t j = 0; j < form->arguments->length; j++) {
            const struct hrr_field *field = &form->arguments->fields[j];
            bool collides = hrr_text_is(field->name, RESULT);

            add_field(&lines, function->name, collides ? RESULT "(parameter)" : field->name, field);
        }
        add_field(&lines, function->name, RESULT, form->result);
    }
    hrr_buffer_printf(out, "%s function\n", function->name);
    sorted = hrr_index_names(&lines);
    for (size_t i = 0; i < sorted.count; i++)
        hrr_buffer_printf(out, "%s\n", (const char *)sorted.items[i]);
}

void hrr_emit_schema(struct hrr_buffer *out, const struct hrr_api *api)
{
    for (size_t i = 0; i < api->functions.count; i++)
        emit_function(out, api, api->functions.items[i]);
}
