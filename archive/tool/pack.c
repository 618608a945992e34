#include "archive/tool/survey.h"
#include "archive/tool/unused_code.h"
#include "common/log.h"
#include "common/number.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* So that damage is found by the sender, who may still have a good copy. */
static bool verify(const struct hrr_process *process, size_t index, void *request,
                   struct hrr_error *error)
{
    struct hrr_survey survey;
    bool ok = hrr_survey_take(&survey, request, process, NULL, error);

    (void)index;
    hrr_survey_free(&survey);
    return ok;
}

/* ARCHIVE.pack, which for a path such as "." would be hidden inside the archive. */
static bool name_pack(const char *archive, struct hrr_buffer *name, struct hrr_error *error)
{
    size_t length = strlen(archive);
    char real[PATH_MAX];

    while (length > 1 && archive[length - 1] == '/')
        length--;
    if (archive[length - 1] == '.' && realpath(archive, real)) {
        archive = real;
        length = strlen(real);
    }
    return hrr_buffer_printf(name, "%.*s.pack", (int)length, archive) || hrr_fail_memory(error);
}

int hrr_run_pack(const struct hrr_request *request, struct hrr_error *error)
{
    struct hrr_archive *archive = hrr_open_requested(request, request->path, error);
    struct hrr_request verifying = *request;
    struct hrr_unused_code unused = {.request = request};
    struct hrr_buffer name = {0};
    const char *output;
    struct stat packed;
    bool ok;

    if (!archive)
        return HRR_EXIT_TROUBLE;
    ok = name_pack(request->path, &name, error);
    output = request->output ? request->output : hrr_buffer_text(&name);
    verifying.verify = true;
    ok = ok && hrr_visit_processes(&verifying, archive, verify, &verifying, error) &&
         hrr_archive_pack_edited(archive, output, request->whole_code ? NULL : hrr_drop_unused_code,
                                 &unused, error);
    if (ok && unused.kernels)
        hrr_log_info("left out the code of %zu unused kernels; --whole-code keeps it",
                     unused.kernels);
    if (ok && stat(output, &packed) == 0)
        hrr_log_info("wrote %s (%s)", output, hrr_size_format((uint64_t)packed.st_size).text);
    hrr_buffer_free(&name);
    hrr_archive_close(archive);
    return hrr_exit_status(ok);
}
