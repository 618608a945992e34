/* hrr-archive export: the folder of a stand-alone program that makes one process's calls. */
#include "archive/notes.h"
#include "archive/tool/command.h"
#include "archive/tool/export/calls.h"
#include "archive/tool/export/code.h"
#include "common/file.h"
#include "common/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Defines `symbol` as the text of a file in support/. */
#define EMBED(symbol, file)                                                                        \
    extern const char(symbol)[] __attribute__((visibility("hidden")));                             \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" HRR_SUPPORT_FOLDER "/" file "\"\n"     \
            ".byte 0\n.popsection")

EMBED(support_makefile, "Makefile");
EMBED(support_header, "support.h");
EMBED(support_source, "support.c");

struct export
{
    const struct hrr_request *request;
    struct hrr_program program;
    int folder;
    int data_file;
};

static bool fail_file(const struct export *export, const char *name, struct hrr_error *error)
{
    return hrr_fail_errno(error, "cannot write %s/%s", export->request->output, name);
}

static bool write_file(const struct export *export, const char *name, const void *data, size_t size,
                       struct hrr_error *error)
{
    return hrr_file_replace_at(export->folder, name, data, size, S_IRUSR | S_IWUSR, error);
}

static bool write_piece(const void *data, size_t size, uint64_t offset, void *context,
                        struct hrr_error *error)
{
    const struct export *export = context;

    (void)offset;
    return hrr_write_all(export->data_file, data, size) || fail_file(export, "data.bin", error);
}

static bool write_data(struct export *export, struct hrr_error *error)
{
    const struct hrr_program *program = &export->program;
    bool ok = true;

    export->data_file = openat(export->folder, "data.bin", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                               S_IRUSR | S_IWUSR);
    if (export->data_file < 0)
        return fail_file(export, "data.bin", error);
    for (size_t i = 0; ok && i < program->data_count; i++)
        ok = hrr_payload_stream(program->process, &program->data[i], write_piece, export, error);
    return (close(export->data_file) == 0 || fail_file(export, "data.bin", error)) && ok;
}

static bool write_modules(const struct export *export, struct hrr_error *error)
{
    const struct hrr_program *program = &export->program;
    bool ok = true;

    for (const struct hrr_map_entry *module = hrr_map_next(&program->modules, NULL); ok && module;
         module = hrr_map_next(&program->modules, module)) {
        struct hrr_buffer image = {0};
        char name[64];

        snprintf(name, sizeof name, HRR_MODULE_FILE, module->key);
        ok = hrr_module_image(program->process, module->pointer, &image, error) &&
             write_file(export, name, image.data, image.size, error);
        hrr_buffer_free(&image);
    }
    return ok;
}

/* The Makefile comes last, so that a folder which is not whole cannot be built. */
static bool write_sources(struct export *export, struct hrr_error *error)
{
    struct hrr_program *program = &export->program;
    struct hrr_buffer text = {0};
    bool ok;

    hrr_buffer_printf(
        &text,
        "/* The HIP calls of a recorded program, in order. support.h explains the rest. */\n"
        "#include \"support.h\"\n\n%s\nvoid register_code(void)\n{\n%s}\n\n",
        hrr_buffer_text(&program->declarations), hrr_buffer_text(&program->registrations));
    hrr_buffer_append(&text, program->calls.data, program->calls.size);
    ok = (!text.failed || hrr_fail_memory(error)) &&
         write_file(export, "reproducer.c", text.data, text.size, error) &&
         write_file(export, "support.h", support_header, strlen(support_header), error) &&
         write_file(export, "support.c", support_source, strlen(support_source), error) &&
         write_file(export, "Makefile", support_makefile, strlen(support_makefile), error);
    hrr_buffer_free(&text);
    return ok;
}

static bool write_folder(struct export *export, struct hrr_error *error)
{
    const char *path = export->request->output;
    bool ok;

    /* An empty folder will do, and only such a one can be removed. */
    if (mkdir(path, S_IRWXU) != 0 &&
        (errno != EEXIST || rmdir(path) != 0 || mkdir(path, S_IRWXU) != 0))
        return hrr_fail_errno(error, "cannot create the folder %s", path);
    export->folder = open(path, O_DIRECTORY | O_CLOEXEC);
    if (export->folder < 0)
        return hrr_fail_errno(error, "cannot open the folder %s", path);
    ok = write_data(export, error) && write_modules(export, error) && write_sources(export, error);
    close(export->folder);
    return ok;
}

static bool saw_every_call(const struct hrr_process *process, struct hrr_error *error)
{
    const struct hrr_value *caveat = NULL;

    while ((caveat = hrr_note_next(process, "caveat", caveat))) {
        if (hrr_note_number(caveat, "blind"))
            return hrr_fail(error, HRR_ERROR_UNSUPPORTED,
                            "cannot export it, since calls went unseen: %s",
                            hrr_note_text(caveat, "text"));
    }
    return true;
}

static bool export_process(const struct hrr_process *process, size_t index, void *request,
                           struct hrr_error *error)
{
    struct export export = {request, .program = {.process = process, .error = error}};
    struct hrr_program *program = &export.program;
    bool ok = saw_every_call(process, error) && hrr_program_register_code(program) &&
              hrr_program_add_calls(program);

    (void)index;
    if (ok && (program->arena.failed || program->declarations.failed ||
               program->registrations.failed || program->calls.failed))
        ok = hrr_fail_memory(error);
    ok = ok && write_folder(&export, error);
    hrr_program_free(program);
    return ok;
}

int hrr_run_export(const struct hrr_request *request, struct hrr_error *error)
{
    struct hrr_archive *archive = hrr_open_requested(request, request->path, error);
    size_t processes = archive ? hrr_archive_info(archive)->process_count : 0;
    bool ok = archive != NULL;

    if (ok && processes != 1 && request->pid == HRR_ANY)
        ok = hrr_fail(error, HRR_ERROR_INVALID,
                      "the archive has %zu processes; choose one with --process", processes);
    ok = ok && hrr_visit_processes(request, archive, export_process, (void *)request, error);
    if (ok)
        hrr_log_info("wrote %s; run make there to build the reproducer", request->output);
    hrr_archive_close(archive);
    return hrr_exit_status(ok);
}
