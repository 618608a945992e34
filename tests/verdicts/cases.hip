// cases NAME [ARGUMENT...] runs one of cases/, each a right program that invites a wrong verdict.
#include "cases/big_managed.h"
#include "cases/callback_between.h"
#include "cases/chunks_in_place.h"
#include "cases/clock_kernel.h"
#include "cases/compaction.h"
#include "cases/device_function_table.h"
#include "cases/device_reset.h"
#include "cases/failed_upload.h"
#include "cases/far_offset.h"
#include "cases/impatient.h"
#include "cases/int_tolerance.h"
#include "cases/kept_result.h"
#include "cases/key_value.h"
#include "cases/managed_table.h"
#include "cases/many_events.h"
#include "cases/odd_pointers.h"
#include "cases/one_based.h"
#include "cases/overtaking.h"
#include "cases/persistent.h"
#include "cases/pool_padding.h"
#include "cases/printf_only.h"
#include "cases/producer_thread.h"
#include "cases/query_past_end.h"
#include "cases/raised_flag.h"
#include "cases/read_then_downloaded.h"
#include "cases/ring_mapped.h"
#include "cases/ring_unchecked.h"
#include "cases/roomy_pool.h"
#include "cases/slow_kernel.h"
#include "cases/source_changes_during_upload.h"
#include "cases/spin_result.h"
#include "cases/stack_padding.h"
#include "cases/steps.h"
#include "modes.h"

#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name::run                                                                           \
    }

int main(int argc, char **argv)
{
    return run_mode(argc, argv,
                    {CASE(big_managed),
                     CASE(callback_between),
                     CASE(chunks_in_place),
                     CASE(clock_kernel),
                     CASE(compaction),
                     CASE(device_function_table),
                     CASE(device_reset),
                     CASE(failed_upload),
                     CASE(far_offset),
                     CASE(impatient),
                     CASE(int_tolerance),
                     CASE(kept_result),
                     CASE(key_value),
                     CASE(managed_table),
                     CASE(many_events),
                     CASE(odd_pointers),
                     CASE(one_based),
                     CASE(overtaking),
                     CASE(persistent),
                     CASE(pool_padding),
                     CASE(printf_only),
                     CASE(producer_thread),
                     CASE(query_past_end),
                     CASE(raised_flag),
                     CASE(read_then_downloaded),
                     CASE(ring_mapped),
                     CASE(ring_unchecked),
                     CASE(roomy_pool),
                     CASE(slow_kernel),
                     CASE(source_changes_during_upload),
                     CASE(spin_result),
                     CASE(stack_padding),
                     CASE(steps)});
}
