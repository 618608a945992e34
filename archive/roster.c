#include "archive/roster.h"

#include "archive/format.h"
#include "common/arithmetic.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LINE_SIZE = 80
};

bool hrr_roster_add(int folder, const char *part, uint64_t limit)
{
    int roster = hrr_disk_open(folder, HRR_FILE_ROSTER, O_WRONLY | O_CREAT | O_APPEND);
    char line[LINE_SIZE];
    size_t size = (size_t)snprintf(line, sizeof line, "%s\n", part);
    struct stat status;
    bool ok = roster >= 0 && fstat(roster, &status) == 0;

    if (ok && (uint64_t)status.st_size + size > limit) {
        errno = EFBIG;
        ok = false;
    }
    ok = ok && hrr_disk_write(roster, line, size, (uint64_t)status.st_size);
    hrr_disk_close(roster);
    return ok;
}

bool hrr_roster_read(int folder, struct hrr_buffer *roster)
{
    int descriptor = hrr_disk_open(folder, HRR_FILE_ROSTER, O_RDONLY);
    struct stat status;
    ssize_t count = -1;

    if (descriptor < 0)
        return errno == ENOENT;
    if (fstat(descriptor, &status) == 0 &&
        hrr_buffer_extend(roster, hrr_lesser((uint64_t)status.st_size,
                                             (uint64_t)HRR_LIMIT_PROCESSES * LINE_SIZE)))
        count = hrr_disk_read(descriptor, roster->data, roster->size, 0);
    hrr_disk_close(descriptor);
    /* A writer may be in the middle of the last line. */
    roster->size = count > 0 ? (size_t)count : 0;
    while (roster->size > 0 && roster->data[roster->size - 1] != '\n')
        roster->size--;
    return count >= 0;
}

static int compare_name(const void *name, const void *item)
{
    return strcmp(name, *(char *const *)item);
}

const char *hrr_roster_find_missing(struct hrr_buffer *roster, const struct hrr_names *parts)
{
    char *rest = (char *)hrr_buffer_text(roster);
    const char *name;

    while (roster->size > 0 && (name = strsep(&rest, " \t\r\n"))) {
        if (strncmp(name, HRR_PART_PREFIX, strlen(HRR_PART_PREFIX)) == 0 &&
            (parts->count == 0 || !bsearch(name, (const void *)parts->items, parts->count,
                                           sizeof *parts->items, compare_name)))
            return name;
    }
    return NULL;
}
