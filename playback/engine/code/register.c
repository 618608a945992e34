#include "playback/engine/code/register.h"

#include "common/string_map.h"
#include "generated/hrr_playback.h"
#include "playback/engine/hip.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Room for a textureReference, which the runtime reads and writes. */
enum {
    SHADOW_SIZE = 256
};

/* What the compiler passes to __hipRegisterFatBinary. */
struct fat_binary {
    uint32_t magic;
    uint32_t version;
    void *bundle;
    void *unused;
};

struct registration {
    struct hrr_code *code;
    struct hrr_string_map stubs; /* by module and name, since several notes may share those */
};

static union hrr_result invoke(const struct hrr_code *code, unsigned function,
                               const void *arguments)
{
    union hrr_result result = {0};

    hrr_hip_invoke(function, arguments, &result);
    code->replay->progress->outcomes[function][HRR_OUTCOME_REPLAYED]++;
    return result;
}

#define REGISTER(code, name, ...)                                                                  \
    invoke(code, HRR_API_##name, &(struct hrr_args_##name){__VA_ARGS__})

static void **register_bundle(const struct hrr_code *code, void *bundle, struct hrr_error *error)
{
    enum {
        MAGIC = 0x48495046
    };
    struct fat_binary *binary = malloc(sizeof *binary);
    void **registered;

    if (!binary) {
        hrr_fail_memory(error);
        return NULL;
    }
    *binary = (struct fat_binary){.magic = MAGIC, .version = 1, .bundle = bundle};
    registered = REGISTER(code, __hipRegisterFatBinary, binary).pointer;
    if (!registered)
        hrr_fail(error, HRR_ERROR_UNSUPPORTED,
                 "this runtime cannot load the recorded code: choose another with --runtime");
    return registered;
}

static bool register_module(struct registration *registration, const struct hrr_value *note,
                            struct hrr_error *error)
{
    const struct hrr_code *code = registration->code;
    uint64_t module = hrr_note_number(note, "id");
    struct hrr_buffer image = {0};
    void **registered;

    if (!hrr_module_is_fat_binary(code->replay->process, module) ||
        !hrr_map_get(&code->objects, module))
        return true;
    if (!hrr_code_image(code, module, &image, error))
        return false;
    registered = register_bundle(code, image.data, error);
    return registered && (hrr_map_put(&registration->code->binaries, module, registered) ||
                          hrr_fail_memory(error));
}

/* The entry's own address serves as the stub: the runtime only compares it. */
static void *make_stub(struct registration *registration, const struct hrr_value *note,
                       void **binary)
{
    char *name = (char *)hrr_code_kernel_symbol(registration->code, note);
    struct hrr_string_map_entry *entry = NULL;
    struct hrr_buffer key = {0};

    if (hrr_buffer_printf(&key, "%" PRIu64 " %s", hrr_note_number(note, "module"),
                          hrr_note_text(note, "name")))
        entry = hrr_string_map_insert(&registration->stubs, hrr_buffer_text(&key));
    hrr_buffer_free(&key);
    if (entry && !entry->pointer) {
        entry->pointer = binary;
        REGISTER(registration->code, __hipRegisterFunction, (void *)binary, entry, name, name,
                 .threadLimit = UINT32_MAX);
    }
    return entry;
}

static bool register_kernel(struct registration *registration, const struct hrr_value *note,
                            struct hrr_error *error)
{
    struct hrr_code *code = registration->code;
    uint64_t kernel = hrr_note_number(note, "id");
    struct hrr_replacement *replacement = hrr_map_get(&code->replaced_kernels, kernel);
    void **binary = hrr_map_get(&registration->code->binaries, hrr_note_number(note, "module"));
    void *stub;

    if (!binary)
        return true;
    if (replacement && !replacement->registered)
        replacement->registered = register_bundle(code, replacement->bundle.data, error);
    if (replacement && !replacement->registered)
        return false;
    stub = make_stub(registration, note, replacement ? replacement->registered : binary);
    return (stub && hrr_map_put(&code->stubs, kernel, stub)) || hrr_fail_memory(error);
}

static bool register_managed(const struct hrr_code *code, const struct hrr_value *note,
                             void **binary, struct hrr_code_variable *variable,
                             struct hrr_error *error)
{
    const struct hrr_payload *initial = hrr_value_payload(hrr_value_find(note, "initial"));
    void *value;

    if (!initial)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "the managed variable %s has no initial value in the archive",
                        hrr_note_text(note, "name"));
    value = hrr_payload_load(code->replay->process, initial, error);
    if (!value)
        return false;
    variable->is_managed = true;
    REGISTER(code, __hipRegisterManagedVar, (void *)binary, (void *)&variable->managed, value,
             (void *)hrr_note_text(note, "name"), initial->size,
             (unsigned)hrr_note_number(note, "alignment"));
    return true;
}

static bool register_variable(struct registration *registration, const struct hrr_value *note,
                              struct hrr_error *error)
{
    struct hrr_code *code = registration->code;
    void **binary = hrr_map_get(&registration->code->binaries, hrr_note_number(note, "module"));
    const char *kind = hrr_note_text(note, "kind");
    char *name = (char *)hrr_note_text(note, "name");
    int external = (int)hrr_note_number(note, "external");
    int dimensions = (int)hrr_note_number(note, "dimensions");
    struct hrr_code_variable *variable;

    if (!binary)
        return true;
    variable = calloc(1, sizeof *variable + SHADOW_SIZE);
    if (!variable || !hrr_map_put(&code->variables, hrr_note_number(note, "id"), variable)) {
        free(variable);
        return hrr_fail_memory(error);
    }
    if (strcmp(kind, "managed") == 0)
        return register_managed(code, note, binary, variable, error);
    if (strcmp(kind, "texture") == 0)
        REGISTER(code, __hipRegisterTexture, (void *)binary, variable->shadow, name, name,
                 dimensions, (int)hrr_note_number(note, "normalized"), external);
    else if (strcmp(kind, "surface") == 0)
        REGISTER(code, __hipRegisterSurface, (void *)binary, variable->shadow, name, name,
                 dimensions, external);
    else
        REGISTER(code, __hipRegisterVar, (void *)binary, variable->shadow, name, name, external,
                 hrr_note_number(note, "size"), (int)hrr_note_number(note, "constant"), 0);
    return true;
}

typedef bool note_visitor(struct registration *, const struct hrr_value *, struct hrr_error *);

static bool for_each_note(struct registration *registration, const char *name, note_visitor *visit,
                          struct hrr_error *error)
{
    const struct hrr_value *note = NULL;

    while ((note = hrr_note_next(registration->code->replay->process, name, note))) {
        if (!visit(registration, note, error))
            return false;
    }
    return true;
}

bool hrr_code_register(struct hrr_code *code, struct hrr_error *error)
{
    /* The stubs are entries of this. */
    static struct registration registration;

    registration.code = code;
    return for_each_note(&registration, "module", register_module, error) &&
           for_each_note(&registration, "kernel", register_kernel, error) &&
           for_each_note(&registration, "variable", register_variable, error);
}

/* Capture turns these calls into notes, which the code above replays. */
bool hrr_replay_hook_registration(struct hrr_replay_call *call)
{
    return hrr_replay_refuse(call, "an archive holds registrations as notes, never as calls");
}
