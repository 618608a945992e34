#include "playback/supervisor/drafts.h"

#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool check_is_free(const char *path, struct hrr_error *error)
{
    struct stat existing;

    return lstat(path, &existing) != 0 ||
           hrr_fail(error, HRR_ERROR_INVALID,
                    "%s already exists: remove it, or name another archive", path);
}

bool hrr_drafts_open(struct hrr_drafts *drafts, const char *output, struct hrr_error *error)
{
    size_t length = strlen(output);

    while (length > 1 && output[length - 1] == '/')
        length--;
    if (length >= sizeof drafts->output)
        return hrr_fail(error, HRR_ERROR_LIMIT, "the new archive's path is too long");
    *drafts = (struct hrr_drafts){0};
    memcpy(drafts->output, output, length);
    snprintf(drafts->folder, sizeof drafts->folder, "%s.draft-XXXXXX", drafts->output);
    return check_is_free(drafts->output, error) &&
           (mkdtemp(drafts->folder) ||
            hrr_fail_errno(error, "cannot create the archive %s", drafts->output));
}

/* Returns the size of the files. It follows no link. */
static uint64_t walk(const char *path, bool removes)
{
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    uint64_t size = 0;

    for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_F)
            size += (uint64_t)entry->fts_statp->st_size;
        if (removes && entry->fts_info != FTS_D)
            remove(entry->fts_path);
    }
    if (tree)
        fts_close(tree);
    return size;
}

void hrr_drafts_close(const struct hrr_drafts *drafts)
{
    walk(drafts->folder, true);
}

struct hrr_archive_draft hrr_draft_new(struct hrr_drafts *drafts)
{
    struct hrr_archive_draft draft;

    snprintf(draft.path, sizeof draft.path, "%s/%u.hrr", drafts->folder, ++drafts->count);
    return draft;
}

uint64_t hrr_draft_size(const struct hrr_archive_draft *draft)
{
    return walk(draft->path, false);
}

void hrr_draft_remove(const struct hrr_archive_draft *draft)
{
    walk(draft->path, true);
}

bool hrr_draft_publish(const struct hrr_drafts *drafts, const struct hrr_archive_draft *draft,
                       struct hrr_error *error)
{
    return check_is_free(drafts->output, error) &&
           (rename(draft->path, drafts->output) == 0 ||
            hrr_fail_errno(error, "cannot create the archive %s", drafts->output));
}
