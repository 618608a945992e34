#include "archive/tool/command.h"

#include "common/log.h"

#include <inttypes.h>
#include <stdio.h>

struct hrr_archive *hrr_open_requested(const struct hrr_request *request, const char *path,
                                       struct hrr_error *error)
{
    struct hrr_archive *archive =
        hrr_archive_open(path, request->salvage ? HRR_OPEN_SALVAGE : 0, error);

    if (archive && hrr_archive_info(archive)->damage)
        hrr_log_warning("%s", hrr_archive_info(archive)->damage);
    return archive;
}

bool hrr_overlook(const struct hrr_request *request, const struct hrr_error *error)
{
    if (!request->salvage || error->code != HRR_ERROR_INVALID)
        return false;
    hrr_log_warning("%s", error->message);
    return true;
}

bool hrr_visit_processes(const struct hrr_request *request, const struct hrr_archive *archive,
                         hrr_process_visitor *visit, void *context, struct hrr_error *error)
{
    size_t count = hrr_archive_info(archive)->process_count;
    bool ok = true, found = false;

    for (size_t index = 0; ok && index < count; index++) {
        struct hrr_process *process = hrr_process_open(archive, index, error);
        const struct hrr_process_info *info = process ? hrr_process_info(process) : NULL;

        if (!info) {
            ok = hrr_overlook(request, error);
        } else if (request->pid == HRR_ANY || request->pid == info->pid) {
            if (info->damage)
                hrr_log_warning("%s", info->damage);
            found = true;
            ok = visit(process, index, context, error);
        }
        hrr_process_close(process);
    }
    if (ok && !found && request->pid != HRR_ANY)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                        "%s has no process %" PRIu64 "; hrr-archive info lists its processes",
                        request->path, request->pid);
    if (ok && !found && count > 0)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "no process of %s is intact", request->path);
    return ok;
}

bool hrr_skim_requested(const struct hrr_request *request, struct hrr_reader *reader,
                        const struct hrr_call **call, struct hrr_error *error)
{
    while (!hrr_reader_skim(reader, call, error)) {
        if (!hrr_overlook(request, error))
            return false;
    }
    return true;
}

bool hrr_emit(struct hrr_buffer *text, struct hrr_error *error)
{
    if (text->failed)
        return hrr_fail_memory(error);
    if (text->size > 0)
        fwrite(text->data, 1, text->size, stdout);
    hrr_buffer_clear(text);
    /* hrr_cli_finish() reports it, unless the reader has only gone away. */
    return !ferror(stdout) || hrr_fail(error, HRR_ERROR_NONE, "stdout has failed");
}
