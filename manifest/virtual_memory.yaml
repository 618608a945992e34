# Addresses and physical memory, managed apart.
handles:
  physical: {types: [hipMemGenericAllocationHandle_t]}
effects:
  map:
    means: puts physical memory at `address`, inside a reservation
    needs: [address, size]
  unmap:
    means: takes it away again
    needs: [address, size]
traits:
  counts_references: it takes a reference to the handle that it returns, or gives one up
  reserves:
    means: its allocation is a range of addresses, with no memory behind it yet
    takes: [hint]
roles:
  hint: {means: the address that the program would like, types: [opaque]}
types:
  hipMemAllocationProp:
    win32HandleMetaData: omit
    union.requestedHandleTypes: omit
    # Hints that no runtime reads, and that 5.2 keeps elsewhere than later releases.
    compressionType: omit
    usage: omit
    allocFlags: omit
  hipArrayMapInfo:
    resource: tag=resourceType
    resource.mipmap: omit when=hipResourceTypeMipmappedArray
    resource.array: when=hipResourceTypeArray
    subresource: tag=subresourceType
    subresource.sparseLevel: when=hipArraySparseSubresourceTypeSparseLevel
    subresource.miptail: when=hipArraySparseSubresourceTypeMiptail
    memHandle: tag=memHandleType
    memHandle.memHandle: when=hipMemHandleTypeGeneric
    reserved: omit
real:
  hipMemAddressReserve:
    effect: allocate
    traits: [reserves]
    params: {ptr: out address role=address, size: role=size, addr: opaque role=hint}
  hipMemAddressFree: {effect: release, traits: [reserves], params: {devPtr: address role=address}}
  hipMemCreate: {params: {handle: out}}
  # A handle that was retained is released more than once, so it stays bound.
  hipMemRelease: {traits: [counts_references]}
  hipMemRetainAllocationHandle: {traits: [counts_references], params: {handle: out, addr: address}}
  hipMemMap: {effect: map, params: {ptr: address role=address, size: role=size}}
  hipMemUnmap: {effect: unmap, params: {ptr: address role=address, size: role=size}}
  hipMemSetAccess: {params: {ptr: address role=address, size: role=size, desc: count=count}}
  hipMemGetAccess: {params: {flags: out, ptr: address}}
  hipMemGetAllocationGranularity: {params: {granularity: out machine}}
  hipMemGetAllocationPropertiesFromHandle: {params: {prop: out}}
  hipMemMapArrayAsync: {params: {mapInfoList: count=count, stream: role=stream}}
