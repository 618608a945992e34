/* Writes each payload once, named after its first use, and lists every use on stdout. */
#include "archive/notes.h"
#include "archive/tool/command.h"
#include "archive/tool/show.h"
#include "archive/tool/values.h"
#include "common/arena.h"
#include "common/escape.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/map.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct extraction {
    const struct hrr_request *request;
    int root;
    struct hrr_buffer out;
    /* Of the process in hand. */
    const struct hrr_process *process;
    int folder;
    char folder_name[64];
    struct hrr_map files; /* names, by content */
    struct hrr_arena names;
    const struct hrr_call *call;
    const struct hrr_value *note;
    size_t place; /* of the payload, among those of the call or of all notes */
};

struct output {
    int descriptor;
    const struct extraction *extraction;
    const char *name;
};

static bool fail_output(const struct output *output, struct hrr_error *error)
{
    return hrr_fail_errno(error, "cannot write %s/%s/%s", output->extraction->request->output,
                          output->extraction->folder_name, output->name);
}

static bool write_piece(const void *data, size_t size, uint64_t offset, void *context,
                        struct hrr_error *error)
{
    const struct output *output = context;

    (void)offset;
    return hrr_write_all(output->descriptor, data, size) || fail_output(output, error);
}

static bool write_file(const struct extraction *extraction, const char *name,
                       const struct hrr_payload *payload, struct hrr_error *error)
{
    struct output output = {.extraction = extraction, .name = name};
    bool ok;

    output.descriptor = openat(extraction->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                               S_IRUSR | S_IWUSR);
    if (output.descriptor < 0)
        return fail_output(&output, error);
    ok = hrr_payload_stream(extraction->process, payload, write_piece, &output, error);
    if (close(output.descriptor) != 0 && ok)
        ok = fail_output(&output, error);
    if (!ok)
        unlinkat(extraction->folder, name, 0);
    return ok;
}

/* Its numbers make a name unique, and text from the archive is escaped into one component. */
static char *name_file(struct extraction *extraction, const char *kind)
{
    const struct hrr_value *note = extraction->note;
    struct hrr_arena *names = &extraction->names;
    const char *target = hrr_note_text(note, "target");
    const char *processor = strstr(target, "gfx");

    if (extraction->call)
        return hrr_arena_printf(names, "call-%" PRIu64 "-%zu-%s.bin", extraction->call->index,
                                extraction->place, hrr_escape_file_name(kind).text);
    if (strcmp(note->name, "code_object") != 0)
        return hrr_arena_printf(names, "note-%zu-%s.bin", extraction->place,
                                hrr_escape_file_name(note->name).text);
    return hrr_arena_printf(names, "code-%zu-%s.co", extraction->place,
                            hrr_escape_file_name(processor ? processor : "module").text);
}

static bool list_use(struct extraction *extraction, const char *file, const char *kind,
                     uint64_t size, struct hrr_error *error)
{
    struct hrr_buffer *out = &extraction->out;
    const struct hrr_value *note = extraction->note;

    hrr_buffer_printf(out, "%s/%s\t%" PRIu64 "\t", extraction->folder_name, file, size);
    hrr_show_text(out, note ? note->name : kind);
    if (extraction->call) {
        hrr_buffer_printf(out, " of call %" PRIu64 ", ", extraction->call->index);
        hrr_show_text(out, extraction->call->api);
    } else if (hrr_value_find(note, "module")) {
        hrr_buffer_printf(out, " of module %" PRIu64, hrr_note_number(note, "module"));
    }
    hrr_buffer_append_text(out, "\n");
    return hrr_emit(out, error);
}

static bool extract_payload(const struct hrr_payload *payload, const char *kind, void *context,
                            struct hrr_error *error)
{
    struct extraction *extraction = context;
    const uint64_t identity[] = {payload->hash_low, payload->hash_high, payload->size};
    uint64_t key = hrr_hash_bytes(identity, sizeof identity).low;
    char *file = hrr_map_get(&extraction->files, key);

    extraction->place++;
    if (!file) {
        file = name_file(extraction, kind);
        if (!file)
            return hrr_fail_memory(error);
        if (!write_file(extraction, file, payload, error))
            return hrr_overlook(extraction->request, error);
        if (!hrr_map_put(&extraction->files, key, file))
            return hrr_fail_memory(error);
    }
    /* The files matter more than their list, so a closed pipe does not end the work. */
    return list_use(extraction, file, kind, payload->size, error) || error->code == HRR_ERROR_NONE;
}

static bool extract_calls(struct extraction *extraction, struct hrr_error *error)
{
    const struct hrr_request *request = extraction->request;
    struct hrr_reader *reader = hrr_reader_open(extraction->process, error);
    const struct hrr_call *call;
    bool ok = reader != NULL;

    extraction->note = NULL;
    while (ok && (ok = hrr_skim_requested(request, reader, &call, error)) && call &&
           call->index <= request->last_index) {
        if (call->index < request->first_index)
            continue;
        extraction->call = call;
        extraction->place = 0;
        ok = hrr_reader_decode(reader, error)
                 ? hrr_visit_call_payloads(call, extract_payload, extraction, error)
                 : hrr_overlook(request, error);
    }
    hrr_reader_close(reader);
    return ok;
}

static bool extract_process(const struct hrr_process *process, size_t index, void *context,
                            struct hrr_error *error)
{
    const struct hrr_process_info *info = hrr_process_info(process);
    struct extraction *extraction = context;
    const char *name = extraction->folder_name;
    bool ok = true;

    snprintf(extraction->folder_name, sizeof extraction->folder_name, "%zu-pid-%" PRIu32, index,
             info->pid);
    extraction->folder = mkdirat(extraction->root, name, S_IRWXU) == 0
                             ? openat(extraction->root, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                             : -1;
    if (extraction->folder < 0 && errno == EEXIST)
        return hrr_fail(error, HRR_ERROR_SYSTEM,
                        "%s/%s already exists; remove it or choose another folder",
                        extraction->request->output, name);
    if (extraction->folder < 0)
        return hrr_fail_errno(error, "cannot create %s/%s", extraction->request->output, name);
    extraction->process = process;
    extraction->call = NULL;
    extraction->place = 0;
    extraction->files = (struct hrr_map){0};
    for (size_t i = 0; ok && i < hrr_value_count(&info->notes); i++) {
        extraction->note = hrr_value_at(&info->notes, i);
        ok = hrr_visit_payloads(extraction->note, extract_payload, extraction, error);
    }
    ok = ok && extract_calls(extraction, error);
    hrr_map_free(&extraction->files);
    hrr_arena_reset(&extraction->names);
    close(extraction->folder);
    return ok;
}

int hrr_run_extract(const struct hrr_request *request, struct hrr_error *error)
{
    struct hrr_archive *archive = hrr_open_requested(request, request->path, error);
    struct extraction extraction = {.request = request, .root = -1};
    bool ok;

    if (!archive)
        return HRR_EXIT_TROUBLE;
    signal(SIGPIPE, SIG_IGN);
    if (mkdir(request->output, S_IRWXU) == 0 || errno == EEXIST)
        extraction.root = open(request->output, O_DIRECTORY | O_CLOEXEC);
    ok = extraction.root >= 0
             ? hrr_visit_processes(request, archive, extract_process, &extraction, error)
             : hrr_fail_errno(error, "cannot create the folder %s", request->output);
    if (extraction.root >= 0)
        close(extraction.root);
    hrr_arena_free(&extraction.names);
    hrr_buffer_free(&extraction.out);
    hrr_archive_close(archive);
    return hrr_exit_status(ok);
}
