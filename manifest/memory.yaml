# Allocating memory, and asking about it.
effects:
  allocate:
    means: makes memory that the GPU can reach; device memory, unless a trait says otherwise
    needs: [out address, size|width|columns]
    takes: [height, out pitch, flags, stream]
  release:
    means: ends the allocation at `address`; with no `stream`, once the device's work has finished
    needs: [address]
    takes: [stream]
  measure:
    means: returns the `size` of the allocation that holds an address
    needs: [address, out size]
    takes: [out base]
  write_value:
    means: the stream writes a word at `address`
    needs: [stream, address]
  wait_value:
    means: the stream waits for the word at `address`
    needs: [stream, address]
  batch_values:
    means: the stream does several of those two
    needs: [stream, address]
traits:
  pinned: its memory is the host's, and page-locked
  registered:
    means: its memory is the program's own, so `address` is an input
    needs: [address]
  managed: its memory moves between the host and devices
  exposes: any later kernel may reach the memory at its addresses
  asks_address: it only asks about an address, which need not be one that the runtime knows
roles:
  address:
    means: the memory that the call makes, ends or is about
    types: [address, array, struct]
  size: its size in bytes
  base:
    means: the first byte of the allocation that holds `address`
    types: [address]
  row_width: the length of a row, as it was asked for
  symbol: {means: a device variable, types: [variable]}
  pitch: the distance between rows, in bytes
  rows: the number of rows from one slice to the next
  count: how many attributes are asked for at once
codecs:
  answer_buffers: a buffer for each of `count` attributes, with room for `size` bytes if given
types:
  hipDeviceptr_t: address
  hipPitchedPtr: {ptr: address role=address, pitch: role=pitch, xsize: role=row_width, ysize: role=rows}
  hipExtent: {width: role=columns, height: role=height, depth: role=depth}
  hipPointerAttribute_t:
    memoryType: name=type
    union.memoryType: omit
    devicePointer: address
    hostPointer: address
    allocationFlags: machine
    device: ordinal
  hipMemLocation: {id: ordinal}
  # This union holds its own tag.
  hipStreamBatchMemOpParams:
    waitValue: tag=operation when=hipStreamMemOpWaitValue32|hipStreamMemOpWaitValue64
    writeValue: tag=operation when=hipStreamMemOpWriteValue32|hipStreamMemOpWriteValue64
    flushRemoteWrites: tag=operation when=hipStreamMemOpFlushRemoteWrites
    memoryBarrier: tag=operation when=hipStreamMemOpBarrier
    pad: omit
  hipStreamMemOpWaitValueParams_t: {address: role=address, union.value: omit, alias: omit}
  hipStreamMemOpWriteValueParams_t: {address: role=address, union.value: omit, alias: omit}
variants:
  hipPointerAttributeValue:
    pointer:
      as=void* address
      when=HIP_POINTER_ATTRIBUTE_DEVICE_POINTER|HIP_POINTER_ATTRIBUTE_HOST_POINTER|HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR
    object: as=void* opaque when=HIP_POINTER_ATTRIBUTE_CONTEXT|HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE
    type: as=hipMemoryType when=HIP_POINTER_ATTRIBUTE_MEMORY_TYPE
    device: as=int ordinal when=HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL
    # The runtime writes some of these as one byte, some as four and some as eight.
    other: as=uint8_t machine when=else
    room: as=uint64_t omit
real:
  hipMalloc: {effect: allocate, params: {ptr: out address role=address, size: role=size}}
  hipExtMallocWithFlags:
    effect: allocate
    params: {ptr: out address role=address, sizeBytes: role=size, flags: role=flags}
  hipMallocPitch:
    effect: allocate
    params:
      {ptr: out address role=address, pitch: out role=pitch, width: role=width, height: role=height}
  hipMemAllocPitch:
    effect: allocate
    params:
      {dptr: out role=address, pitch: out role=pitch, widthInBytes: role=width, height: role=height}
  hipMalloc3D: {effect: allocate, params: {pitchedDevPtr: out role=address}}
  hipMallocManaged:
    effect: allocate
    traits: [managed]
    params: {dev_ptr: out address role=address, size: role=size}
  hipFree: {effect: release, params: {ptr: address role=address}}

  hipHostMalloc:
    effect: allocate
    traits: [pinned]
    params: {ptr: out address role=address, size: role=size}
  hipHostAlloc:
    effect: allocate
    traits: [pinned]
    params: {ptr: out address role=address, size: role=size}
  hipExtHostAlloc:
    effect: allocate
    traits: [pinned]
    params: {ptr: out address role=address, size: role=size}
  hipMallocHost:
    effect: allocate
    traits: [pinned]
    params: {ptr: out address role=address, size: role=size}
  hipMemAllocHost:
    effect: allocate
    traits: [pinned]
    params: {ptr: out address role=address, size: role=size}
  hipHostFree: {effect: release, traits: [pinned], params: {ptr: address role=address}}
  hipFreeHost: {effect: release, traits: [pinned], params: {ptr: address role=address}}
  hipHostRegister:
    effect: allocate
    traits: [registered]
    params: {hostPtr: address role=address, sizeBytes: role=size}
  hipHostUnregister:
    effect: release
    traits: [registered]
    params: {hostPtr: address role=address}
  hipHostGetDevicePointer: {params: {devPtr: out address, hstPtr: address}}
  hipHostGetFlags: {params: {flagsPtr: out, hostPtr: address}}

  hipGetSymbolAddress:
    effect: find_global
    params: {devPtr: out address role=address, symbol: codec=variable role=symbol}
  hipGetSymbolSize: {params: {size: out, symbol: codec=variable role=symbol}}

  hipMemGetInfo: {params: {free: out machine, total: out machine}}
  hipMemGetAddressRange:
    effect: measure
    params: {pbase: out role=base, psize: out role=size, dptr: role=address}
  hipMemPtrGetInfo: {effect: measure, params: {ptr: address role=address, size: out role=size}}
  hipPointerGetAttributes: {traits: [asks_address], params: {attributes: out, ptr: address}}
  hipPointerGetAttribute:
    traits: [asks_address]
    params: {data: out as=hipPointerAttributeValue* tag=attribute}
  hipDrvPointerGetAttributes:
    traits: [asks_address]
    params:
      {numAttributes: role=count, attributes: count=numAttributes,
       data: inout machine codec=answer_buffers}
  hipPointerSetAttribute: {params: {value: in as=uint32_t*}}

  # These are hints, which also take memory that the runtime has never seen.
  hipMemAdvise:
    traits: [asks_address, machine_result]
    params: {device: ordinal, dev_ptr: address}
  hipMemAdvise_v2: {traits: [asks_address, machine_result], params: {dev_ptr: address}}
  hipMemPrefetchAsync:
    traits: [asks_address, machine_result]
    params: {device: ordinal, dev_ptr: address, stream: role=stream}
  hipMemPrefetchAsync_v2:
    traits: [asks_address, machine_result]
    params: {dev_ptr: address, stream: role=stream}
  hipMemPrefetchBatchAsync:
    effect: none
    traits: [asks_address, machine_result]
    params:
      {dev_ptrs: address count=count, sizes: count=count, stream: role=stream,
       prefetch_locs: count=num_prefetch_locs, prefetch_loc_idxs: count=num_prefetch_locs}
  hipMemDiscardBatchAsync:
    effect: none
    traits: [asks_address, machine_result]
    params: {dev_ptrs: address count=count, sizes: count=count, stream: role=stream}
  hipDrvMemDiscardBatchAsync:
    effect: none
    traits: [asks_address, machine_result]
    params: {dptrs: count=count, sizes: count=count, stream: role=stream}
  hipMemDiscardAndPrefetchBatchAsync:
    effect: none
    traits: [asks_address, machine_result]
    params:
      {dptrs: address count=count, sizes: count=count, stream: role=stream,
       prefetchLocs: count=numPrefetchLocs, prefetchLocIdxs: count=numPrefetchLocs}
  hipDrvMemDiscardAndPrefetchBatchAsync:
    effect: none
    traits: [asks_address, machine_result]
    params:
      {dptrs: count=count, sizes: count=count, stream: role=stream,
       prefetchLocs: count=numPrefetchLocs, prefetchLocIdxs: count=numPrefetchLocs}

  hipStreamAttachMemAsync: {traits: [asks_address], params: {stream: role=stream, dev_ptr: address}}
  hipMemRangeGetAttribute:
    traits: [asks_address, machine_result]
    params: {data: out machine bytes count=data_size, dev_ptr: address}
  hipMemRangeGetAttributes:
    traits: [asks_address, machine_result]
    params:
      {data: inout machine codec=answer_buffers, data_sizes: count=num_attributes role=size,
       attributes: count=num_attributes, num_attributes: role=count,
       dev_ptr: address}

  hipStreamWriteValue32:
    effect: write_value
    params: {stream: role=stream, ptr: address role=address}
  hipStreamWriteValue64:
    effect: write_value
    params: {stream: role=stream, ptr: address role=address}
  hipStreamWaitValue32:
    effect: wait_value
    params: {stream: role=stream, ptr: address role=address}
  hipStreamWaitValue64:
    effect: wait_value
    params: {stream: role=stream, ptr: address role=address}
  hipStreamBatchMemOp: {effect: batch_values, params: {stream: role=stream, paramArray: count=count}}
