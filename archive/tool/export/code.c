#include "archive/tool/export/code.h"

#include "archive/notes.h"

#include <inttypes.h>
#include <string.h>

static bool is_registered(const struct hrr_program *program, uint64_t module)
{
    return hrr_map_find(&program->modules, module) &&
           hrr_module_is_fat_binary(program->process, module);
}

/* Returns the name of its stub or symbol, and leaves the call open for further arguments. */
static const char *begin_registration(struct hrr_program *program, const char *kind,
                                      const struct hrr_value *note)
{
    const char *mangled = hrr_note_text(note, "name");
    const char *name = hrr_program_name(program, kind, mangled);

    hrr_buffer_printf(&program->declarations, "static char *%s[1];\n", name);
    hrr_buffer_printf(&program->registrations, "    register_%s(binary_%" PRIu64 ", %s, ", kind,
                      hrr_note_number(note, "module"), name);
    hrr_append_literal(&program->registrations, mangled, strlen(mangled));
    return name;
}

static bool register_kernel(struct hrr_program *program, const struct hrr_value *note)
{
    const char *name = begin_registration(program, "kernel", note);

    hrr_buffer_append_text(&program->registrations, ");\n");
    return hrr_map_put(&program->stubs, hrr_note_number(note, "id"), (void *)name) ||
           hrr_fail_memory(program->error);
}

static bool register_variable(struct hrr_program *program, const struct hrr_value *note)
{
    const struct hrr_payload *initial = hrr_value_payload(hrr_value_find(note, "initial"));
    const char *kind = hrr_note_text(note, "kind");
    uint64_t offset = 0;
    const char *name;

    if (strcmp(kind, "global") == 0) {
        name = begin_registration(program, "variable", note);
        hrr_buffer_printf(&program->registrations, ", %" PRIu64 ", %d);\n",
                          hrr_note_number(note, "size"), hrr_note_number(note, "constant") != 0);
    } else if (strcmp(kind, "managed") == 0 && initial) {
        if (!hrr_program_place_data(program, initial, &offset))
            return false;
        name = begin_registration(program, "managed", note);
        hrr_buffer_printf(&program->registrations,
                          ", DATA(%" PRIu64 ", %" PRIu64 "), %" PRIu64 ");\n", offset,
                          initial->size, hrr_note_number(note, "alignment"));
    } else {
        /* A texture or surface reference. The call that names it is refused. */
        return true;
    }
    return hrr_map_put(&program->symbols, hrr_note_number(note, "id"), (void *)name) ||
           hrr_fail_memory(program->error);
}

static void register_module(struct hrr_program *program, uint64_t module)
{
    hrr_buffer_printf(&program->registrations,
                      "    void **binary_%" PRIu64 " = register_module(\"" HRR_MODULE_FILE "\");\n",
                      module, module);
}

bool hrr_program_register_code(struct hrr_program *program)
{
    const struct hrr_value *notes = &hrr_process_info(program->process)->notes;
    bool ok = hrr_modules_index(program->process, &program->modules, program->error);

    for (size_t i = 0; ok && i < hrr_value_count(notes); i++) {
        const struct hrr_value *note = hrr_value_at(notes, i);
        bool is_module = strcmp(note->name, "module") == 0;
        uint64_t module = hrr_note_number(note, is_module ? "id" : "module");

        if (!is_registered(program, module))
            continue;
        if (is_module)
            register_module(program, module);
        else if (strcmp(note->name, "kernel") == 0)
            ok = register_kernel(program, note);
        else if (strcmp(note->name, "variable") == 0)
            ok = register_variable(program, note);
    }
    return ok;
}
