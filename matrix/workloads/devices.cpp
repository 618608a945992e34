// Describing and configuring a device.
#include "matrix/workloads/support/workload.h"

#if SINCE(6, 4)
#include <hip/hip_deprecated.h>

// What programs built for HIP 5 call. Macros hide these names.
extern "C" hipError_t plain_properties(hipDeviceProp_tR0000 *,
                                       int) __asm__("hipGetDeviceProperties");
extern "C" hipError_t plain_choice(int *, const hipDeviceProp_tR0000 *) __asm__("hipChooseDevice");
#endif

static void properties()
{
    hipDeviceProp_t described{};
    hipUUID uuid;
    char text[256];
    size_t bytes = 0;
    int value = -1;
    int minor = -1;

    HIP(hipGetDeviceProperties(&described, 0));
    HIP(hipDeviceGetAttribute(&value, hipDeviceAttributeWarpSize, 0));
    EXPECT(value == described.warpSize);
    HIP(hipDeviceComputeCapability(&value, &minor, 0));
    EXPECT(value == described.major && minor == described.minor);
    HIP(hipDeviceGetName(text, sizeof(text), 0));
    EXPECT(std::strcmp(text, described.name) == 0);
    HIP(hipDeviceTotalMem(&bytes, 0));
    EXPECT(bytes == described.totalGlobalMem);
    HIP(hipDeviceGetPCIBusId(text, sizeof(text), 0));
    HIP(hipDeviceGetByPCIBusId(&value, text));
    EXPECT(value == 0);
    HIP(hipDeviceGetUuid(&uuid, 0));
    HIP(hipChooseDevice(&value, &described));
#if SINCE(6, 4)
    hipDeviceProp_tR0000 old{};

    HIP(hipGetDevicePropertiesR0000(&old, 0));
    HIP(hipChooseDeviceR0000(&value, &old));
    HIP(plain_properties(&old, 0));
    HIP(plain_choice(&value, &old));
    EXPECT(old.warpSize == described.warpSize);
#endif
#if SINCE(7, 2)
    hipChannelFormatDesc format = hipCreateChannelDesc(32, 0, 0, 0, hipChannelFormatKindSigned);

    HIP(hipDeviceGetTexture1DLinearMaxWidth(&bytes, &format, 0));
#endif
}

static void configuration()
{
    hipFuncCache_t cache;
    hipSharedMemConfig banks;
    unsigned flags;
    size_t limit;

    HIP(hipSetDeviceFlags(hipDeviceScheduleYield));
    HIP(hipGetDeviceFlags(&flags));
    HIP(hipDeviceGetLimit(&limit, hipLimitMallocHeapSize));
#if SINCE(5, 7)
    HIP(hipDeviceSetLimit(hipLimitStackSize, 2048));
    HIP(hipDeviceGetLimit(&limit, hipLimitStackSize));
    EXPECT(limit == 2048);
#endif
    TRY(hipDeviceSetCacheConfig(hipFuncCachePreferNone));
    HIP(hipDeviceGetCacheConfig(&cache));
    TRY(hipDeviceSetSharedMemConfig(hipSharedMemBankSizeFourByte));
    HIP(hipDeviceGetSharedMemConfig(&banks));
}

static void contexts()
{
    hipCtx_t context = nullptr;
    hipCtx_t current = nullptr;
    hipDevice_t device = -1;
    hipFuncCache_t cache;
    hipSharedMemConfig banks;
    unsigned flags;
    int active;
#if SINCE(7, 2)
    unsigned version;
#else
    int version;
#endif

    HIP(hipCtxCreate(&context, 0, 0));
    HIP(hipCtxPopCurrent(&current));
    HIP(hipCtxPushCurrent(context));
    HIP(hipCtxSetCurrent(context));
    HIP(hipCtxGetCurrent(&current));
    HIP(hipCtxGetDevice(&device));
    EXPECT(current == context && device == 0);
    TRY(hipCtxGetApiVersion(context, &version));
    TRY(hipCtxGetFlags(&flags));
    TRY(hipCtxGetCacheConfig(&cache));
    TRY(hipCtxSetCacheConfig(hipFuncCachePreferNone));
    TRY(hipCtxGetSharedMemConfig(&banks));
    TRY(hipCtxSetSharedMemConfig(hipSharedMemBankSizeFourByte));
    TRY(hipCtxSynchronize());
    HIP(hipCtxEnablePeerAccess(context, 0));
    HIP(hipCtxDisablePeerAccess(context));
    HIP(hipCtxDestroy(context));

    HIP(hipDevicePrimaryCtxRetain(&context, 0));
    HIP(hipDevicePrimaryCtxGetState(0, &flags, &active));
    TRY(hipDevicePrimaryCtxSetFlags(0, 0));
    HIP(hipDevicePrimaryCtxRelease(0));
    HIP(hipDevicePrimaryCtxReset(0));
}

void run(const char *)
{
    int device = -1;
    int count = 0;

    HIP(hipInit(0));
    HIP(hipGetDeviceCount(&count));
    HIP(hipDeviceGet(&device, 0));
#if SINCE(6, 4)
    TRY(hipSetValidDevices(&device, 1));
#endif
    HIP(hipSetDevice(device));
    HIP(hipGetDevice(&device));
    EXPECT(count > 0 && device == 0);
    properties();
    configuration();
    contexts();
    HIP(hipSetDevice(0));
    HIP(hipDeviceReset());
    EXPECT(download(on_device(Addition::before)) == Addition::before);
}
