/* The machine, as the driver describes it in sysfs. */
#pragma once

#include "common/buffer.h"

/* Makes the file whose path is formatted, and gives its content to fill. A last / makes a folder.
 */
typedef struct hrr_buffer *hrr_file_maker(const char *format, ...) HRR_PRINTF(1, 2);

void hrr_topology_publish(hrr_file_maker *add_file);
