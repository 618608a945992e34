# Texture and surface objects.
handles:
  texture: {types: [hipTextureObject_t]}
  surface: {types: [hipSurfaceObject_t]}
types:
  hipResourceDesc:
    res: tag=resType
    res.array: when=hipResourceTypeArray
    res.mipmap: when=hipResourceTypeMipmappedArray
    res.linear: when=hipResourceTypeLinear
    res.linear.devPtr: address
    res.pitch2D: when=hipResourceTypePitch2D
    res.pitch2D.devPtr: address
  HIP_RESOURCE_DESC:
    res: tag=resType
    res.array: when=HIP_RESOURCE_TYPE_ARRAY
    res.mipmap: when=HIP_RESOURCE_TYPE_MIPMAPPED_ARRAY
    res.linear: when=HIP_RESOURCE_TYPE_LINEAR
    res.pitch2D: when=HIP_RESOURCE_TYPE_PITCH2D
    res.reserved: omit
  HIP_TEXTURE_DESC: {reserved: omit}
  HIP_RESOURCE_VIEW_DESC: {reserved: omit}
real:
  hipCreateChannelDesc: {traits: [local]}
  hipCreateTextureObject:
    traits: [exposes]
    params: {pTexObject: out}
  hipDestroyTextureObject: {params: {textureObject: releases}}
  hipGetTextureObjectResourceDesc: {params: {pResDesc: out}}
  hipGetTextureObjectResourceViewDesc: {params: {pResViewDesc: out machine}}
  hipGetTextureObjectTextureDesc: {params: {pTexDesc: out}}
  hipTexObjectCreate:
    traits: [exposes]
    params: {pTexObject: out}
  hipTexObjectDestroy: {params: {texObject: releases}}
  hipTexObjectGetResourceDesc: {params: {pResDesc: out}}
  hipTexObjectGetResourceViewDesc: {params: {pResViewDesc: out machine}}
  hipTexObjectGetTextureDesc: {params: {pTexDesc: out}}
  hipCreateSurfaceObject:
    mangled: _Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc
    params: {pSurfObject: out}
  hipDestroySurfaceObject:
    mangled: _Z23hipDestroySurfaceObjectP13__hip_surface
    params: {surfaceObject: releases}
