# Arrays: memory in a layout of the device's own, which has a handle and no address.
handles:
  array: {types: [hipArray_t, hipArray_const_t]}
  mipmapped_array: {types: [hipMipmappedArray_t, hipMipmappedArray_const_t]}
types:
  HIP_ARRAY_DESCRIPTOR: {Width: role=columns, Height: role=height}
  HIP_ARRAY3D_DESCRIPTOR: {Width: role=columns, Height: role=height, Depth: role=depth}
real:
  hipMallocArray: {params: {array: out, width: role=columns, height: role=height}}
  hipMalloc3DArray: {params: {array: out}}
  hipArrayCreate: {params: {pHandle: out}}
  hipArray3DCreate: {params: {array: out}}
  hipFreeArray: {params: {array: releases}}
  hipArrayDestroy: {params: {array: releases}}
  hipGetChannelDesc: {params: {desc: out}}
  hipArrayGetInfo: {params: {desc: out, extent: out, flags: out}}
  hipArrayGetDescriptor: {params: {pArrayDescriptor: out}}
  hipArray3DGetDescriptor: {params: {pArrayDescriptor: out}}

  hipMallocMipmappedArray: {params: {mipmappedArray: out}}
  hipMipmappedArrayCreate: {params: {pHandle: out, pMipmappedArrayDesc: in}}
  hipFreeMipmappedArray: {params: {mipmappedArray: releases}}
  hipMipmappedArrayDestroy: {params: {hMipmappedArray: releases}}
  hipGetMipmappedArrayLevel: {params: {levelArray: out}}
  hipMipmappedArrayGetLevel: {params: {pLevelArray: out}}
  hipMipmappedArrayGetMemoryRequirements:
    params: {device: ordinal, memoryRequirements: out machine}
