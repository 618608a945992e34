/* The values that hrr-record takes as options, and the library as variables. */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* In decimal, or in hexadecimal after 0x. */
bool hrr_fill_parse(const char *text, uint8_t *byte, struct hrr_error *error);

bool hrr_max_size_parse(const char *text, uint64_t *size, struct hrr_error *error);
