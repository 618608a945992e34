#include "common/install_tree.h"

#include "common/buffer.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static char *path_in_tree(const char *folder, const char *name, struct hrr_error *error)
{
    struct hrr_buffer joined = {0};
    char command[PATH_MAX];
    char *path;

    if (!realpath("/proc/self/exe", command)) {
        hrr_fail_errno(error, "cannot find this command through /proc/self/exe");
        return NULL;
    }
    hrr_buffer_printf(&joined, "%s/%s/%s", dirname(dirname(command)), folder, name);
    path = hrr_buffer_take(&joined);
    if (!path) {
        hrr_fail_memory(error);
        return NULL;
    }
    if (access(path, R_OK) != 0) {
        hrr_fail_errno(error, "this installation of hrr is incomplete: %s", path);
        free(path);
        return NULL;
    }
    return path;
}

char *hrr_private_path(const char *name, struct hrr_error *error)
{
    return path_in_tree("lib/hrr", name, error);
}

char *hrr_command_path(const char *name, struct hrr_error *error)
{
    return path_in_tree("bin", name, error);
}
