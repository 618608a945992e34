/* Small images, built byte by byte, so that a test can damage exactly one thing. */
#pragma once

#include "common/buffer.h"

#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    SAMPLE_FLAGS_GFX90A = 0x53f, /* with any xnack and sramecc */
    SAMPLE_FLAGS_GFX908 = 0x530,
};

#define SAMPLE_CODE "machine code"
#define SAMPLE_SECRET "/home/someone/kernel.hip"

/* One segment that maps .text, then .debug_str and .comment with the secret, then the tables. */
struct sample_elf {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    char text[16];
    char debug[32];
    char comment[32];
    char names[48];
    Elf64_Shdr sections[5];
};

struct sample_elf sample_elf(uint32_t flags);

/* A host entry, then gfx908 and gfx90a:xnack-. */
struct hrr_buffer sample_bundle(void);

/* Where the bundle's table declares the size of its last entry. */
size_t sample_bundle_last_size_at(void);

struct hrr_buffer sample_compress(const struct hrr_buffer *plain, uint16_t version, bool use_zstd);

/* A copy that ends where an unreadable page starts. The next call reuses the memory. */
void *sample_at_edge(const void *data, size_t size);
