/* Files inside an archive's folder. No link is followed. On failure errno says why. */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Opens a regular file, and never waits, as opening a FIFO would. It creates with mode 0600. */
int hrr_disk_open(int folder, const char *name, int flags);
int hrr_disk_open_folder(int folder, const char *name);

/* Takes -1, and keeps errno. */
void hrr_disk_close(int descriptor);

/* Reads less than `size` only at the end of the file. */
ssize_t hrr_disk_read(int descriptor, void *data, size_t size, uint64_t offset);
bool hrr_disk_write(int descriptor, const void *data, size_t size, uint64_t offset);

/* A lock on the whole file, which lasts until it is unlocked or closed. */
bool hrr_disk_lock(int descriptor, bool wait);
void hrr_disk_unlock(int descriptor);
bool hrr_disk_is_locked(int descriptor);

/* Whether a lock failed because the file system has none, as on some clusters. Writers go on. */
bool hrr_disk_lacks_locks(int cause);

struct hrr_names {
    char **items;
    size_t count;
    size_t capacity;
};

/* Adds the entries that start with `prefix`, sorted. Free `names` even after a failure. */
bool hrr_disk_list(int folder, const char *prefix, struct hrr_names *names);
void hrr_names_free(struct hrr_names *names);

/* Gives back the space that a part's lanes had reserved. Its writer must be gone. */
bool hrr_disk_trim_lanes(int part, uint32_t lane_count);
