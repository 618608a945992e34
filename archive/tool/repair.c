#include "archive/tool/command.h"
#include "common/escape.h"
#include "common/log.h"

#include <fts.h>
#include <stdio.h>
#include <string.h>

struct outcome {
    size_t found;
    size_t failed;
};

static void repair(const char *path, struct outcome *outcome)
{
    struct hrr_error error;
    bool changed;

    outcome->found++;
    if (!hrr_archive_repair(path, &changed, &error)) {
        hrr_log_error("%s", error.message);
        outcome->failed++;
        return;
    }
    hrr_print_escaped(stdout, path);
    puts(changed ? ": repaired" : ": nothing to repair");
}

/* A damaged archive is one too. */
static bool is_archive(const char *path)
{
    struct hrr_error error;
    struct hrr_archive *archive = hrr_archive_open(path, 0, &error);

    hrr_archive_close(archive);
    return archive || error.code != HRR_ERROR_NOT_FOUND;
}

static int by_name(const FTSENT **first, const FTSENT **second)
{
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

static bool repair_under(const char *root, struct outcome *outcome, struct hrr_error *error)
{
    char *roots[] = {(char *)root, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    FTSENT *entry;

    if (!tree)
        return hrr_fail_errno(error, "cannot read %s", root);
    while ((entry = fts_read(tree))) {
        if (entry->fts_info == FTS_D && is_archive(entry->fts_path)) {
            repair(entry->fts_path, outcome);
            fts_set(tree, entry, FTS_SKIP);
        }
    }
    fts_close(tree);
    return true;
}

int hrr_run_repair(const struct hrr_request *request, struct hrr_error *error)
{
    struct outcome outcome = {0};

    if (is_archive(request->path))
        repair(request->path, &outcome);
    else if (!repair_under(request->path, &outcome, error))
        return HRR_EXIT_TROUBLE;
    if (outcome.found == 0)
        return hrr_exit_status(
            hrr_fail(error, HRR_ERROR_NOT_FOUND, "there is no hrr archive in %s", request->path));
    error->code = HRR_ERROR_NONE;
    return hrr_exit_status(outcome.failed == 0);
}
