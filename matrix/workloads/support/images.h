// For device code. Where a GPU has no image hardware, HIP makes each use of it a compile error.
#pragma once

#include <hip/hip_runtime.h>

#if __HIP_NO_IMAGE_SUPPORT
#define WITH_IMAGES(...)
#else
#define WITH_IMAGES(...) __VA_ARGS__
#endif
