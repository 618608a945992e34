#include "softgpu/loader/code.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct hrr_string_map no_externals;

    setenv("HRR_SOFTGPU_MEMORY", "64M", 0);
    REQUIRE(hsa_init() == HSA_OK);

    struct hrr_agent *gpu = hrr_agent_at(1);
    struct hrr_loaded_code *code = hrr_code_load(gpu, data, size, &no_externals, NULL);
    if (code) {
        for (size_t i = 0; i < code->symbol_count; i++)
            REQUIRE(code->symbols[i].address - code->address + code->symbols[i].size <=
                    code->backing->size);
        hrr_code_unload(code);
    }
    REQUIRE(gpu->memory_used == 0);
    return 0;
}
