/* Numbers and sizes as people type and read them. */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* A decimal whole number from `minimum` to `maximum`, and nothing else. */
bool hrr_number_parse(const char *text, uint64_t minimum, uint64_t maximum, uint64_t *number,
                      struct hrr_error *error);

/* Bytes, such as 4096, 64K, 1.5G or 2GiB. In any case and spelling, units are powers of 1024. */
bool hrr_size_parse(const char *text, uint64_t *bytes, struct hrr_error *error);

struct hrr_number_text {
    char text[32];
};

/* Such as "512 B" or "1.5 GiB": printf("%s", hrr_size_format(bytes).text). */
struct hrr_number_text hrr_size_format(uint64_t bytes);

/* Such as "40,000". */
struct hrr_number_text hrr_number_format(uint64_t number);
