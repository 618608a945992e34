/* What one call does to an inventory. */
#pragma once

#include "model/checkpoint/inventory.h"

/* Takes over `call`, which came from hrr_reader_keep(). */
bool hrr_inventory_follow(struct hrr_inventory *inventory, struct hrr_call *call,
                          struct hrr_error *error);
