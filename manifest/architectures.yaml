# What a kind of GPU cannot do.
architectures:
  unreachable:
    # These have no image hardware, and so no arrays, textures or surfaces.
    gfx942: &images
      [hipArray3DCreate, hipArray3DGetDescriptor, hipArrayCreate, hipArrayDestroy,
       hipArrayGetDescriptor, hipArrayGetInfo, hipBindTexture, hipBindTexture2D,
       hipBindTextureToArray, hipBindTextureToMipmappedArray, hipCreateSurfaceObject,
       hipCreateTextureObject, hipDestroySurfaceObject, hipDestroyTextureObject, hipFreeArray,
       hipFreeMipmappedArray, hipGetChannelDesc, hipGetMipmappedArrayLevel,
       hipGetTextureAlignmentOffset, hipGetTextureObjectResourceDesc,
       hipGetTextureObjectResourceViewDesc, hipGetTextureObjectTextureDesc, hipGetTextureReference,
       hipMalloc3DArray, hipMallocArray, hipMallocMipmappedArray, hipMemMapArrayAsync,
       hipMemcpy2DArrayToArray, hipMemcpy2DFromArray, hipMemcpy2DFromArrayAsync, hipMemcpy2DToArray,
       hipMemcpy2DToArrayAsync, hipMemcpyAtoA, hipMemcpyAtoD, hipMemcpyAtoH, hipMemcpyAtoHAsync,
       hipMemcpyDtoA, hipMemcpyFromArray, hipMemcpyHtoA, hipMemcpyHtoAAsync, hipMemcpyToArray,
       hipMipmappedArrayCreate, hipMipmappedArrayDestroy, hipMipmappedArrayGetLevel,
       hipMipmappedArrayGetMemoryRequirements,
       hipModuleGetTexRef, hipTexObjectCreate, hipTexObjectDestroy, hipTexObjectGetResourceDesc,
       hipTexObjectGetResourceViewDesc, hipTexObjectGetTextureDesc, hipTexRefGetAddress,
       hipTexRefGetAddressMode, hipTexRefGetArray, hipTexRefGetBorderColor, hipTexRefGetFilterMode,
       hipTexRefGetFlags, hipTexRefGetFormat, hipTexRefGetMaxAnisotropy, hipTexRefGetMipMappedArray,
       hipTexRefGetMipmapFilterMode, hipTexRefGetMipmapLevelBias, hipTexRefGetMipmapLevelClamp,
       hipTexRefSetAddress, hipTexRefSetAddress2D, hipTexRefSetAddressMode, hipTexRefSetArray,
       hipTexRefSetBorderColor, hipTexRefSetFilterMode, hipTexRefSetFlags, hipTexRefSetFormat,
       hipTexRefSetMaxAnisotropy, hipTexRefSetMipmapFilterMode, hipTexRefSetMipmapLevelBias,
       hipTexRefSetMipmapLevelClamp, hipTexRefSetMipmappedArray, hipUnbindTexture]
    gfx950: *images
