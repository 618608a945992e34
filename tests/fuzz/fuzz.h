#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A promise that the parser makes for any input. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())
