/*
 * A code image is what HIP loads: a bare ELF, a bundle of them for several targets, or a
 * compressed bundle. HIP passes one with no length, so its extent comes from its own headers.
 *
 * Opening and reading fail with these codes, which capture tells apart:
 *
 *   HRR_ERROR_UNSUPPORTED  it is no image at all, or one of a kind too new for us
 *   HRR_ERROR_INVALID      it is malformed, or reaches beyond its end or into unreadable memory
 *   HRR_ERROR_SYSTEM       its file cannot be read
 */
#pragma once

#include "common/code_object/target.h"
#include "common/error.h"

#include <stddef.h>

/* The size of an image in the program's memory. Each byte of it is probed before it is read. */
#define HRR_IMAGE_UNKNOWN_SIZE SIZE_MAX

struct hrr_image;

struct hrr_image_entry {
    const char *name;         /* such as "hipv4-amdgcn-amd-amdhsa--gfx90a"; "" for a bare ELF */
    struct hrr_target target; /* its processor is "" for an entry that is not for a GPU */
};

/* Borrows `data`. Of a plain bundle it reads only the table of entries. */
struct hrr_image *hrr_image_open(const void *data, size_t size, struct hrr_error *error);

/* Maps a file. */
struct hrr_image *hrr_image_open_file(const char *path, struct hrr_error *error);

void hrr_image_close(struct hrr_image *image);

size_t hrr_image_count(const struct hrr_image *image);
const struct hrr_image_entry *hrr_image_entry(const struct hrr_image *image, size_t index);

/* The first entry from `from` on that `device` can run, or the count if there is none. */
size_t hrr_image_next_match(const struct hrr_image *image, const struct hrr_target *device,
                            size_t from);

/*
 * The bytes of an entry, which last until the image is closed: a valid AMDGPU ELF, readable to
 * its end, and with nothing after its end.
 */
const void *hrr_image_read(struct hrr_image *image, size_t index, size_t *size,
                           struct hrr_error *error);
