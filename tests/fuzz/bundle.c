#include "common/code_object/image.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hrr_image *image = hrr_image_open(data, size, NULL);
    struct hrr_target device;

    REQUIRE(hrr_target_parse("gfx90a:sramecc+:xnack-", &device));
    for (size_t i = 0; image && i < hrr_image_count(image); i++) {
        size_t entry_size = 0;
        const void *entry = hrr_image_read(image, i, &entry_size, NULL);
        struct hrr_elf elf;

        REQUIRE(!entry || hrr_elf_open(&elf, entry, entry_size, NULL));
        REQUIRE(hrr_image_next_match(image, &device, i) >= i);
    }
    hrr_image_close(image);
    return 0;
}
