#include "common/code_object/metadata.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hrr_metadata *metadata = hrr_metadata_parse(data, size, NULL);

    for (size_t i = 0; metadata && i < hrr_metadata_count(metadata); i++) {
        const struct hrr_kernel_metadata *kernel = hrr_metadata_at(metadata, i);

        REQUIRE(hrr_metadata_find(metadata, kernel->name));
        for (size_t j = 0; j < kernel->argument_count; j++) {
            const struct hrr_kernel_argument *argument = &kernel->arguments[j];
            REQUIRE((uint64_t)argument->offset + argument->size <= kernel->kernarg_size);
        }
    }
    hrr_metadata_free(metadata);
    return 0;
}
