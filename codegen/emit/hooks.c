#include "codegen/emit/hooks.h"

void hrr_emit_hook_declarations(struct hrr_buffer *out, const struct hrr_hook_family *family,
                                struct hrr_list names)
{
    hrr_buffer_printf(out, "\n");
    /* A shared library may leave a symbol undefined, unless that symbol is hidden. */
    for (size_t i = 0; i < names.count; i++)
        hrr_buffer_printf(out, "__attribute__((visibility(\"hidden\"))) %s %s_%s(%s);\n",
                          family->result, family->name, (const char *)names.items[i],
                          family->parameters);
    hrr_buffer_printf(out, "extern %s (*const %ss[])(%s);\n", family->result, family->name,
                      family->parameters);
}

void hrr_emit_hook_table(struct hrr_buffer *out, const struct hrr_hook_family *family,
                         struct hrr_list names)
{
    hrr_buffer_printf(out, "\n%s (*const %ss[])(%s) = {\n", family->result, family->name,
                      family->parameters);
    if (family->from_one || names.count == 0)
        hrr_buffer_printf(out, "    NULL,\n");
    for (size_t i = 0; i < names.count; i++)
        hrr_buffer_printf(out, "    %s_%s,\n", family->name, (const char *)names.items[i]);
    hrr_buffer_printf(out, "};\n");
}

void hrr_emit_hook_guard(struct hrr_buffer *out)
{
    hrr_buffer_printf(out,
                      "/* A hook or codec that the manifest does not name fails the build. */\n"
                      "#pragma GCC diagnostic error \"-Wmissing-prototypes\"\n\n");
}
