#include "archive/format.h"
#include "archive/tool/command.h"
#include "common/escape.h"
#include "common/log.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct outcome {
    size_t found;
    size_t failed;
};

static bool repair(const char *path, struct hrr_error *error)
{
    bool changed;

    if (!hrr_archive_repair(path, &changed, error))
        return false;
    hrr_print_escaped(stdout, path);
    puts(changed ? ": repaired" : ": nothing to repair");
    return true;
}

/* A damaged archive is one too. */
static bool is_archive(const char *folder)
{
    char path[PATH_MAX + sizeof HRR_FILE_FORMAT];

    snprintf(path, sizeof path, "%s/" HRR_FILE_FORMAT, folder);
    return access(path, F_OK) == 0;
}

static int by_name(const FTSENT **first, const FTSENT **second)
{
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

/* One failure does not keep the other archives from their repair. */
static bool repair_under(const char *root, struct outcome *outcome, struct hrr_error *error)
{
    char *roots[] = {(char *)root, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    FTSENT *entry;

    if (!tree)
        return hrr_fail_errno(error, "cannot read %s", root);
    while ((entry = fts_read(tree))) {
        struct hrr_error problem;
        bool ok;

        if (entry->fts_info == FTS_DNR) {
            errno = entry->fts_errno;
            ok = hrr_fail_errno(&problem, "cannot read %s", entry->fts_path);
        } else if (entry->fts_info == FTS_D && is_archive(entry->fts_path)) {
            ok = repair(entry->fts_path, &problem);
            fts_set(tree, entry, FTS_SKIP);
        } else {
            continue;
        }
        outcome->found++;
        outcome->failed += !ok;
        if (!ok)
            hrr_log_error("%s", problem.message);
    }
    fts_close(tree);
    return true;
}

/* If it is no archive either, the reader says what it is: missing, packed or another tool's. */
static bool repair_root(const char *root, struct hrr_error *error)
{
    if (repair(root, error))
        return true;
    if (error->code == HRR_ERROR_NOT_FOUND && access(root, F_OK) == 0)
        hrr_fail(error, HRR_ERROR_NOT_FOUND, "there is no hrr archive in %s", root);
    return false;
}

int hrr_run_repair(const struct hrr_request *request, struct hrr_error *error)
{
    struct outcome outcome = {0};

    if (!is_archive(request->path) && !repair_under(request->path, &outcome, error))
        return HRR_EXIT_TROUBLE;
    if (outcome.found == 0)
        return hrr_exit_status(repair_root(request->path, error));
    return hrr_exit_status(outcome.failed == 0 ||
                           hrr_fail(error, HRR_ERROR_SYSTEM,
                                    "could not repair %zu of the %zu under %s", outcome.failed,
                                    outcome.found, request->path));
}
