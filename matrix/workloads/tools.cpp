// Errors, versions, lookups by name, and the calls that serve profilers.
#include "matrix/workloads/support/workload.h"

// Exported, but in no public header.
extern "C" const char *hipGetCmdName(unsigned id);
#if SINCE(5, 7)
extern "C" void hipRegisterTracerCallback(void *function);
#else
extern "C" void hipInitActivityCallback(void *id_callback, void *op_callback, void *argument);
extern "C" bool hipEnableActivityCallback(unsigned operation, bool enable);
#endif

static void errors()
{
    EXPECT(hipSetDevice(-1) == hipErrorInvalidDevice);
    EXPECT(hipPeekAtLastError() == hipErrorInvalidDevice);
    EXPECT(hipGetLastError() == hipErrorInvalidDevice);
    HIP(hipPeekAtLastError());
    HIP(hipGetLastError());
    EXPECT(std::strcmp(hipGetErrorName(hipErrorNotReady), "hipErrorNotReady") == 0);
    EXPECT(*hipGetErrorString(hipErrorNotReady) != '\0');
#if SINCE(5, 7)
    const char *text = "";

    HIP(hipDrvGetErrorString(hipErrorNotReady, &text));
    HIP(hipDrvGetErrorName(hipErrorNotReady, &text));
    EXPECT(std::strcmp(text, "hipErrorNotReady") == 0);
#endif
#if SINCE(6, 4)
    HIP(hipExtGetLastError());
#endif
}

// A call through the address that is handed back must be recorded like any other.
[[maybe_unused]] static void fill_through(void *address)
{
    int *data = on_device();

    HIP(reinterpret_cast<decltype(&hipMemset)>(address)(data, 7, BYTES));
    EXPECT(download(data) == filled(0x07070707));
}

static void entry_points()
{
    [[maybe_unused]] void *address = nullptr;

#if SINCE(6, 4)
    hipDriverProcAddressQueryResult found;

    if (HIP(hipGetProcAddress("hipMemset", &address, 600, 0, &found)))
        fill_through(address);
#endif
#if SINCE(7, 2)
    for (auto look_up : FORMS(hipGetDriverEntryPoint)) {
        hipDriverEntryPointQueryResult status;

        if (HIP(look_up("hipMemset", &address, hipEnableDefault, &status)))
            fill_through(address);
    }
#endif
}

// Replay registers only what is used, and these are registered on a GPU with no images too.
static void image_variables()
{
    size_t size = 0;

    HIP(hipGetSymbolSize(&size, surface_symbol));
    HIP(hipGetSymbolSize(&size, static_cast<const void *>(line_reference)));
}

static void tracers()
{
    TRY(hipProfilerStart());
    TRY(hipProfilerStop());
    EXPECT(hipApiName(1) != nullptr && hipGetCmdName(1) != nullptr);
#if SINCE(5, 7)
    hipRegisterTracerCallback(nullptr);
#else
    void *ignore = reinterpret_cast<void *>(+[] {});

    HIP(hipRegisterApiCallback(1, ignore, nullptr));
    HIP(hipRemoveApiCallback(1));
    HIP(hipRegisterActivityCallback(1, ignore, nullptr));
    HIP(hipRemoveActivityCallback(1));
    hipInitActivityCallback(nullptr, nullptr, nullptr);
    hipEnableActivityCallback(0, false);
#endif
}

void run(const char *)
{
    const char *header = nullptr;
    unsigned size = 0;
    int version = 0;

    HIP(hipDriverGetVersion(&version));
    HIP(hipRuntimeGetVersion(&version));
    EXPECT(version / 10000000 == HIP_VERSION_MAJOR);
    EXPECT(download(on_device(Addition::before)) == Addition::before);
    errors();
    entry_points();
    image_variables();
    tracers();
    __hipGetPCH(&header, &size);
}
