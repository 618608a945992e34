/* Whole files. */
#pragma once

#include "common/buffer.h"

#include <sys/types.h>

/* Appends a file or pipe to `content`. More than `limit` bytes is HRR_ERROR_LIMIT. */
bool hrr_file_read(const char *path, size_t limit, struct hrr_buffer *content,
                   struct hrr_error *error);

/*
 * Gives `path` this content, durably, so that any reader finds the old or the new. A symbolic
 * link at `path` is replaced, not followed. The umask applies to `mode`.
 */
bool hrr_file_replace(const char *path, const void *data, size_t size, mode_t mode,
                      struct hrr_error *error);

/* The same relative to the open `folder`, but without waiting for the disk, as a recording must. */
bool hrr_file_replace_at(int folder, const char *path, const void *data, size_t size, mode_t mode,
                         struct hrr_error *error);

/* Carries on after a short or interrupted write. On failure errno says why. */
bool hrr_write_all(int descriptor, const void *data, size_t size);
