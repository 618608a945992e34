#include "playback/engine/code/replace.h"

#include "common/code_object/bundle.h"
#include "common/code_object/image.h"
#include "common/demangle/demangle.h"
#include "playback/options.h"

#include <stdlib.h>
#include <string.h>

static bool add_device_code(struct hrr_bundle *bundle, struct hrr_image *image,
                            const struct hrr_target *device, struct hrr_error *error)
{
    size_t index = hrr_image_next_match(image, device, 0);
    const char *name;
    const void *data;
    size_t size;

    if (index == hrr_image_count(image))
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "it has no code for %s",
                        hrr_target_format(device).text);
    name = hrr_image_entry(image, index)->name;
    if (*name ? hrr_bundle_has(bundle, name) : bundle->count > 0)
        return true;
    data = hrr_image_read(image, index, &size, error);
    return data && hrr_bundle_add(bundle, name, data, size, error);
}

static bool read_file(const struct hrr_replay *replay, struct hrr_replacement *replacement,
                      struct hrr_error *error)
{
    struct hrr_image *image = hrr_image_open_file(replacement->path, error);
    struct hrr_bundle bundle = {.count = 0};
    bool succeeded = image != NULL;
    struct hrr_elf elf;

    for (int device = 0; succeeded && device < replay->device_count; device++)
        succeeded = add_device_code(&bundle, image, &replay->targets[device], error);
    if (succeeded && hrr_bundle_write(&bundle, &replacement->bundle, error) &&
        (hrr_buffer_append(&replacement->object, bundle.entries[0].data, bundle.entries[0].size) ||
         hrr_fail_memory(error)) &&
        hrr_elf_open(&elf, replacement->object.data, replacement->object.size, error))
        replacement->metadata = hrr_metadata_read(&elf, error);
    hrr_image_close(image);
    return replacement->metadata != NULL;
}

static bool takes_same_arguments(const struct hrr_kernel_metadata *kernel,
                                 const struct hrr_value *note, struct hrr_error *error)
{
    const char *name = hrr_note_text(note, "name");
    const struct hrr_value *arguments = hrr_value_find(note, "arguments");

    if (kernel->argument_count != hrr_value_count(arguments))
        return hrr_fail(
            error, HRR_ERROR_INVALID, "%s takes %zu arguments there, and %zu as recorded",
            hrr_demangle_short(name).text, kernel->argument_count, hrr_value_count(arguments));
    for (size_t i = 0; i < kernel->argument_count; i++) {
        const struct hrr_value *recorded = hrr_value_at(arguments, i);

        if (kernel->arguments[i].offset != hrr_note_number(recorded, "offset") ||
            kernel->arguments[i].size != hrr_note_number(recorded, "size") ||
            strcmp(kernel->arguments[i].kind, hrr_note_text(recorded, "kind")) != 0)
            return hrr_fail(error, HRR_ERROR_INVALID,
                            "argument %zu of %s differs from the recorded one in size or kind", i,
                            hrr_demangle_short(name).text);
    }
    return true;
}

/* Failing its namesake, a recorded kernel is replaced by the only one with the same arguments. */
static bool choose_kernel(struct hrr_replacement *replacement, const struct hrr_value *note,
                          struct hrr_error *error)
{
    const char *name = hrr_note_text(note, "name");
    const struct hrr_kernel_metadata *kernel =
        hrr_metadata_find(replacement->metadata, replacement->symbol ? replacement->symbol : name);
    size_t count = 0;

    if (kernel)
        return takes_same_arguments(kernel, note, error);
    for (size_t i = 0; i < hrr_metadata_count(replacement->metadata); i++) {
        kernel = hrr_metadata_at(replacement->metadata, i);
        if (takes_same_arguments(kernel, note, NULL) && count++ == 0)
            replacement->symbol = kernel->name;
    }
    return count == 1 || hrr_fail(error, HRR_ERROR_NOT_FOUND,
                                  "the file has no kernel %s, and %s with the same arguments",
                                  hrr_name_shorten(hrr_demangle_signature(name).text).text,
                                  count > 1 ? "more than one other" : "no other");
}

static bool is_global(const struct hrr_elf_symbol *symbol)
{
    static const char descriptor[] = ".kd";
    static const char compiler[] = "__hip_cuid_";
    const char *suffix = strrchr(symbol->name, '.');

    return ELF64_ST_TYPE(symbol->entry.st_info) == STT_OBJECT &&
           symbol->entry.st_shndx != SHN_UNDEF && !(suffix && strcmp(suffix, descriptor) == 0) &&
           strncmp(symbol->name, compiler, sizeof compiler - 1) != 0;
}

static bool has_globals(const struct hrr_elf *elf)
{
    struct hrr_elf_symbols symbols = hrr_elf_symbols(elf, SHT_DYNSYM);

    for (size_t i = 0; i < symbols.count; i++) {
        struct hrr_elf_symbol symbol = hrr_elf_symbol(&symbols, i);

        if (is_global(&symbol))
            return true;
    }
    return false;
}

/* Whether the file has every kernel and variable that the program used of a module. */
static bool covers(const struct hrr_code *code, const struct hrr_replacement *replacement,
                   const struct hrr_elf *elf, uint64_t module)
{
    const struct hrr_value *notes = &hrr_process_info(code->replay->process)->notes;
    Elf64_Sym symbol;

    for (size_t i = 0; i < hrr_value_count(notes); i++) {
        const struct hrr_value *note = hrr_value_at(notes, i);

        if (hrr_note_number(note, "module") != module)
            continue;
        const struct hrr_kernel_metadata *kernel =
            hrr_metadata_find(replacement->metadata, hrr_note_text(note, "name"));
        if (strcmp(note->name, "kernel") == 0 &&
            !(kernel && takes_same_arguments(kernel, note, NULL)))
            return false;
        if (strcmp(note->name, "variable") == 0 &&
            !hrr_elf_find_symbol(elf, hrr_note_text(note, "name"), &symbol))
            return false;
    }
    return true;
}

/* A kernel reaches only the globals of its own code object, so those travel together. */
static bool adopt(struct hrr_code *code, struct hrr_replacement *replacement,
                  const struct hrr_value *note, struct hrr_error *error)
{
    struct hrr_demangled name = hrr_demangle_short(hrr_note_text(note, "name"));
    struct hrr_report *report = code->replay->report;
    uint64_t module = hrr_note_number(note, "module");
    const struct hrr_replacement *earlier = hrr_map_get(&code->replaced_modules, module);
    struct hrr_elf elf;

    if (!hrr_elf_open(&elf, replacement->object.data, replacement->object.size, error))
        return false;
    hrr_report_note(report, HRR_SECTION_NOTE, "%s comes from %s%s%s", name.text, replacement->path,
                    replacement->symbol ? ", as " : "",
                    replacement->symbol ? hrr_demangle_short(replacement->symbol).text : "");
    if (earlier && !replacement->symbol && strcmp(earlier->path, replacement->path) == 0)
        return true;
    if (!earlier && has_globals(&elf) && covers(code, replacement, &elf, module)) {
        hrr_report_note(report, HRR_SECTION_CAVEAT,
                        "%s has globals, so the other kernels of the module of %s come from it too",
                        replacement->path, name.text);
        return hrr_map_put(&code->replaced_modules, module, replacement) || hrr_fail_memory(error);
    }
    if (has_globals(&elf))
        hrr_report_note(report, HRR_SECTION_CAVEAT,
                        "%s has its own copy of the globals in %s, which no other call reaches: if "
                        "other kernels share them, put those in that file too",
                        name.text, replacement->path);
    return hrr_map_put(&code->replaced_kernels, hrr_note_number(note, "id"), replacement) ||
           hrr_fail_memory(error);
}

/* The supervisor has seen to it that some process of the archive uses the kernel. */
static bool plan(struct hrr_code *code, const char *name, struct hrr_replacement *replacement,
                 struct hrr_error *error)
{
    const struct hrr_value *note = NULL;

    if (!read_file(code->replay, replacement, error))
        return false;
    while ((note = hrr_note_next(code->replay->process, "kernel", note))) {
        if (hrr_demangle_matches(hrr_note_text(note, "name"), name) &&
            !(choose_kernel(replacement, note, error) && adopt(code, replacement, note, error)))
            return false;
    }
    return true;
}

bool hrr_code_plan_replacements(struct hrr_code *code, struct hrr_error *error)
{
    const struct hrr_option_list *requests = &code->replay->options->replace_kernel;

    code->replacements = calloc(requests->count + 1, sizeof *code->replacements);
    if (!code->replacements)
        return hrr_fail_memory(error);
    for (size_t i = 0; i < requests->count; i++) {
        struct hrr_replacement_request request = hrr_replacement_request(requests->items[i]);

        code->replacements[i].path = request.path;
        if (!plan(code, request.name, &code->replacements[i], error))
            return hrr_fail_within(error, "--replace-kernel %s", requests->items[i]);
    }
    return true;
}
