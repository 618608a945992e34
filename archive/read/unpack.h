/* Reads any range of a pack's files in place. Many threads may read at once. */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

struct hrr_pack;

/* Takes over `descriptor`. `path` must outlive the pack. */
struct hrr_pack *hrr_unpack_open(int descriptor, const char *path, uint64_t size,
                                 struct hrr_error *error);
void hrr_unpack_close(struct hrr_pack *pack);

size_t hrr_unpack_part_count(const struct hrr_pack *pack);

/* Returns false if the part has no such file. */
bool hrr_unpack_size(const struct hrr_pack *pack, size_t part, uint32_t file, uint64_t *size);

/* The range must be within the file. */
bool hrr_unpack_read(struct hrr_pack *pack, size_t part, uint32_t file, uint64_t offset, void *data,
                     size_t size, struct hrr_error *error);
