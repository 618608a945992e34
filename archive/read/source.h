/* The files of one process, alike whether they are in a folder or in a pack. */
#pragma once

#include "archive/disk.h"
#include "archive/format.h"

/* A process's files are numbered in this order, which is also their order in a pack. */
enum {
    HRR_SOURCE_STATUS,
    HRR_SOURCE_NOTES,
    HRR_SOURCE_PAYLOADS,
    HRR_SOURCE_FIRST_LANE,
};

struct hrr_archive {
    struct hrr_archive_info info;
    unsigned flags;
    char *path;
    int folder; /* -1 for a pack */
    struct hrr_names parts;
    struct hrr_pack *pack;
    struct hrr_error damage;
};

struct hrr_part {
    const struct hrr_archive *archive;
    size_t index;
    int folder; /* -1 in a pack */
};

/* Offsets count from the end of the file's header. */
struct hrr_source {
    const struct hrr_part *part;
    uint32_t file;
    uint32_t header_size;
    int descriptor;     /* -1 unless held: a process may have more lanes than we have descriptors */
    uint64_t size;      /* that is committed and present */
    uint64_t committed; /* above `size` if the file was cut off */
};

/* Returns false for a file that is missing, damaged or cut off, but leaves what there is of it. */
bool hrr_source_open(struct hrr_source *source, const struct hrr_part *part, uint32_t file,
                     struct hrr_error *error);

/* Keeps the file open for many small reads. */
void hrr_source_hold(struct hrr_source *source);
void hrr_source_close(struct hrr_source *source);

/* The range must be within `size`. */
bool hrr_source_read(const struct hrr_source *source, uint64_t offset, void *data, size_t size,
                     struct hrr_error *error);

struct hrr_lane_name hrr_source_name(uint32_t file);

/* Fails with the file and the offset in it, and then the cause. */
bool hrr_source_fail(const struct hrr_source *source, uint64_t offset, enum hrr_error_code code,
                     struct hrr_error *error, const char *format, ...) HRR_PRINTF(5, 6);

/* Fails with `action`, the file and errno. */
bool hrr_source_fail_errno(const struct hrr_source *source, const char *action,
                           struct hrr_error *error);
