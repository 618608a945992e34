/* What capture takes for granted of the generated tables. */
#include "generated/hrr_api.h"
#include "model/api/type.h"
#include "runtime/thread.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void every_function_fits_what_a_thread_keeps(void **state)
{
    (void)state;
    for (size_t release = 0; release < HRR_RELEASE_COUNT; release++) {
        for (size_t api = 0; api < HRR_API_COUNT; api++)
            assert_in_range(hrr_releases[release].signatures[api].arguments->length, 0,
                            HRR_MOST_PARAMETERS);
    }
}

static void only_statuses_are_returned_as_enums(void **state)
{
    (void)state;
    for (size_t release = 0; release < HRR_RELEASE_COUNT; release++) {
        for (size_t api = 0; api < HRR_API_COUNT; api++) {
            const struct hrr_signature *signature = &hrr_releases[release].signatures[api];

            if (hrr_returns_status(signature))
                assert_string_equal(signature->result->type->name, "hipError_t");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_fits_what_a_thread_keeps),
        cmocka_unit_test(only_statuses_are_returned_as_enums),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
