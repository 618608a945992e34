/*
 * What kernels print. The HIP runtime formats each printf of a kernel on the host, in pieces, and
 * uses vfprintf for nothing else. So its calls of vfprintf, and no one else's, are overheard.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/*
 * Takes the text of one printf, which was also printed as ever, or NULL if memory ran out. `size`
 * counts a NUL at its end. The value of a %p is left out. It runs on the runtime's threads.
 */
typedef void hrr_message_sink(const char *message, size_t size);

/* Listens to the runtime that has `function`. False if it cannot be heard. */
bool hrr_device_output_listen(void (*function)(void), hrr_message_sink *sink);
