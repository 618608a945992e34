#include "common/preload.h"

#include "common/buffer.h"
#include "common/hash.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char separators[] = " :";

static bool loader_can_read(const char *path)
{
    return !strpbrk(path, separators) && !strchr(path, '$');
}

/* Whoever could change the folder could have their own library preloaded. */
static bool make_own_folder(const char *folder, struct hrr_error *error)
{
    struct stat status;

    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &status) != 0)
        return hrr_fail_errno(error, "cannot create %s", folder);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 0022)) {
        return hrr_fail(error, HRR_ERROR_SYSTEM,
                        "%s is not a folder of this user alone; remove it, or set TMPDIR", folder);
    }
    return true;
}

/* Gives `alias` a path to the same library that the loader can read. */
static bool make_alias(const char *path, struct hrr_buffer *alias, struct hrr_error *error)
{
    const char *temporary = getenv("TMPDIR");
    const char *name = strrchr(path, '/');
    char *folder = strndup(path, (size_t)(name - path));
    bool ok = false;

    if (!temporary || temporary[0] != '/' || !loader_can_read(temporary))
        temporary = "/tmp";
    if (!folder || !hrr_buffer_printf(alias, "%s/hrr-%u", temporary, geteuid())) {
        hrr_fail_memory(error);
        goto out;
    }
    if (!make_own_folder(hrr_buffer_text(alias), error))
        goto out;
    if (!hrr_buffer_printf(alias, "/%s",
                           hrr_hash_format(hrr_hash_bytes(folder, strlen(folder))).text)) {
        hrr_fail_memory(error);
        goto out;
    }
    if (symlink(folder, hrr_buffer_text(alias)) != 0 && errno != EEXIST) {
        hrr_fail_errno(error, "cannot create %s", hrr_buffer_text(alias));
        goto out;
    }
    ok = hrr_buffer_append_text(alias, name) || hrr_fail_memory(error);
out:
    free(folder);
    return ok;
}

static bool is_listed(const char *list, const char *path)
{
    while (*list) {
        size_t length = strcspn(list, separators);

        if (length == strlen(path) && strncmp(list, path, length) == 0)
            return true;
        list += length + strspn(list + length, separators);
    }
    return false;
}

static bool append_to_list(const char *path, struct hrr_error *error)
{
    const char *present = getenv("LD_PRELOAD");
    struct hrr_buffer list = {0};
    bool ok;

    if (present && is_listed(present, path))
        return true;
    if (present && *present)
        hrr_buffer_printf(&list, "%s:", present);
    ok =
        hrr_buffer_append_text(&list, path) && setenv("LD_PRELOAD", hrr_buffer_text(&list), 1) == 0;
    hrr_buffer_free(&list);
    return ok || hrr_fail_memory(error);
}

bool hrr_preload_add(const char *path, struct hrr_error *error)
{
    struct hrr_buffer alias = {0};
    bool ok;

    if (path[0] != '/' || !loader_can_read(strrchr(path, '/')))
        return hrr_fail(error, HRR_ERROR_INVALID, "LD_PRELOAD cannot name %s", path);
    if (loader_can_read(path))
        return append_to_list(path, error);
    ok = make_alias(path, &alias, error) && append_to_list(hrr_buffer_text(&alias), error);
    hrr_buffer_free(&alias);
    return ok;
}
