/* Changes where one loaded library's calls of another's function go, and leaves all others' alone.
 */
#pragma once

#include <stdbool.h>

/* The library is the one that has `inside`. Returns whether it imports `name`, and was changed. */
bool hrr_import_redirect(void (*inside)(void), const char *name, void (*replacement)(void));
