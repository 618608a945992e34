# Copies. api/copy.c reads the geometry of them all from these roles.
effects:
  copy:
    means: copies bytes; with a `stream`, it may return before they have moved
    needs: [to, from, width|columns]
    takes: [stream, kind, offset, height, to_pitch, from_pitch, batch]
traits:
  blocking:
    means: it takes a stream, and yet returns only once the work has finished
    needs: [stream]
roles:
  to:
    means: an address, array or variable that is written, or a struct that describes it
    types: [address, array, variable, struct]
    written: true
  from:
    means: the same, for what is read
    types: [address, array, variable, struct]
  kind: the direction, as the program stated it
  width: the length of a row, in bytes, or in a fill's elements
  columns: the length of a row, in the elements of an array if one takes part, else in bytes
  height: the number of rows
  depth: the number of slices
  offset: where the copy starts in its variable
  x: the first byte in a row, on the side of the struct that holds it
  "y": the first row
  z: the first slice
  pitch_columns: the distance between rows, counted as `columns` are
  to_pitch: the `pitch` of what is written
  to_rows: its `rows`
  to_x: its `x`
  to_y: its `y`
  to_z: its `z`
  from_pitch: the `pitch` of what is read
  from_rows: its `rows`
  from_x: its `x`
  from_y: its `y`
  from_z: its `z`
  batch: {means: a list of copies, types: [struct]}
types:
  hipPos: {x: role=x, y: role=y, z: role=z}
  hipMemcpy3DParms:
    {srcArray: role=from, srcPos: role=from, srcPtr: role=from,
     dstArray: role=to, dstPos: role=to, dstPtr: role=to, kind: role=kind}
  hipMemcpy3DPeerParms:
    {srcArray: role=from, srcPos: role=from, srcPtr: role=from,
     dstArray: role=to, dstPos: role=to, dstPtr: role=to}
  hipMemcpy3DBatchOp: {src: role=from, dst: role=to}
  hipMemcpy3DOperand:
    op: tag=type
    op.ptr: when=hipMemcpyOperandTypePointer
    op.ptr.ptr: address role=address
    op.ptr.rowLength: role=pitch_columns
    op.ptr.layerHeight: role=rows
    op.array: when=hipMemcpyOperandTypeArray
    op.array.array: role=address
  hip_Memcpy2D:
    srcHost: address tag=srcMemoryType when=hipMemoryTypeHost role=from
    srcDevice: tag=srcMemoryType when=hipMemoryTypeDevice|hipMemoryTypeUnified role=from
    srcArray: tag=srcMemoryType when=hipMemoryTypeArray role=from
    srcXInBytes: role=from_x
    srcY: role=from_y
    srcPitch: role=from_pitch
    dstHost: address tag=dstMemoryType when=hipMemoryTypeHost role=to
    dstDevice: tag=dstMemoryType when=hipMemoryTypeDevice|hipMemoryTypeUnified role=to
    dstArray: tag=dstMemoryType when=hipMemoryTypeArray role=to
    dstXInBytes: role=to_x
    dstY: role=to_y
    dstPitch: role=to_pitch
    WidthInBytes: role=width
    Height: role=height
  HIP_MEMCPY3D:
    srcHost: address tag=srcMemoryType when=hipMemoryTypeHost role=from
    srcDevice: tag=srcMemoryType when=hipMemoryTypeDevice|hipMemoryTypeUnified role=from
    srcArray: tag=srcMemoryType when=hipMemoryTypeArray role=from
    srcXInBytes: role=from_x
    srcY: role=from_y
    srcZ: role=from_z
    srcPitch: role=from_pitch
    srcHeight: role=from_rows
    dstHost: address tag=dstMemoryType when=hipMemoryTypeHost role=to
    dstDevice: tag=dstMemoryType when=hipMemoryTypeDevice|hipMemoryTypeUnified role=to
    dstArray: tag=dstMemoryType when=hipMemoryTypeArray role=to
    dstXInBytes: role=to_x
    dstY: role=to_y
    dstZ: role=to_z
    dstPitch: role=to_pitch
    dstHeight: role=to_rows
    WidthInBytes: role=width
    Height: role=height
    Depth: role=depth
real:
  hipMemcpy:
    effect: copy
    params: {dst: address role=to, src: address role=from, sizeBytes: role=width, kind: role=kind}
  hipMemcpyAsync:
    effect: copy
    params:
      {dst: address role=to, src: address role=from, sizeBytes: role=width, kind: role=kind,
       stream: role=stream}
  hipMemcpyWithStream:
    effect: copy
    traits: [blocking]
    params:
      {dst: address role=to, src: address role=from, sizeBytes: role=width, kind: role=kind,
       stream: role=stream}
  hipMemcpyHtoD:
    effect: copy
    params: {dst: role=to, src: address role=from, sizeBytes: role=width}
  hipMemcpyHtoDAsync:
    effect: copy
    params: {dst: role=to, src: address role=from, sizeBytes: role=width, stream: role=stream}
  hipMemcpyDtoH:
    effect: copy
    params: {dst: address role=to, src: role=from, sizeBytes: role=width}
  hipMemcpyDtoHAsync:
    effect: copy
    params: {dst: address role=to, src: role=from, sizeBytes: role=width, stream: role=stream}
  hipMemcpyDtoD: {effect: copy, params: {dst: role=to, src: role=from, sizeBytes: role=width}}
  hipMemcpyDtoDAsync:
    effect: copy
    params: {dst: role=to, src: role=from, sizeBytes: role=width, stream: role=stream}
  hipMemcpyPeer:
    effect: copy
    params:
      {dst: address role=to, dstDeviceId: ordinal, src: address role=from, srcDeviceId: ordinal,
       sizeBytes: role=width}
  hipMemcpyPeerAsync:
    effect: copy
    params:
      {srcDevice: ordinal,
       dstDeviceId: ordinal,
       dst: address role=to, src: address role=from, sizeBytes: role=width, stream: role=stream}

  hipMemcpyToSymbol:
    effect: copy
    params:
      {symbol: codec=variable role=to, src: address role=from, sizeBytes: role=width,
       offset: role=offset, kind: role=kind}
  hipMemcpyToSymbolAsync:
    effect: copy
    params:
      {symbol: codec=variable role=to, src: address role=from, sizeBytes: role=width,
       offset: role=offset, kind: role=kind, stream: role=stream}
  hipMemcpyFromSymbol:
    effect: copy
    params:
      {dst: address role=to, symbol: codec=variable role=from, sizeBytes: role=width,
       offset: role=offset, kind: role=kind}
  hipMemcpyFromSymbolAsync:
    effect: copy
    params:
      {dst: address role=to, symbol: codec=variable role=from, sizeBytes: role=width,
       offset: role=offset, kind: role=kind, stream: role=stream}

  hipMemcpy2D:
    effect: copy
    params:
      {dst: address role=to, dpitch: role=to_pitch, src: address role=from, spitch: role=from_pitch,
       width: role=width, height: role=height, kind: role=kind}
  hipMemcpy2DAsync:
    effect: copy
    params:
      {dst: address role=to, dpitch: role=to_pitch, src: address role=from, spitch: role=from_pitch,
       width: role=width, height: role=height, kind: role=kind, stream: role=stream}
  hipMemcpyParam2D: {effect: copy}
  hipMemcpyParam2DAsync: {effect: copy, params: {stream: role=stream}}
  hipDrvMemcpy2DUnaligned: {effect: copy}
  hipMemcpy3D: {effect: copy}
  hipMemcpy3DAsync: {effect: copy, params: {stream: role=stream}}
  hipDrvMemcpy3D: {effect: copy}
  hipDrvMemcpy3DAsync: {effect: copy, params: {stream: role=stream}}
  hipMemcpy3DPeer: {effect: copy, params: {p: in}}
  hipMemcpy3DPeerAsync: {effect: copy, params: {p: in, stream: role=stream}}

  hipMemcpyBatchAsync:
    effect: copy
    params:
      {dsts: address count=count role=to, srcs: address count=count role=from,
       sizes: count=count role=width, attrs: count=numAttrs, attrsIdxs: count=numAttrs,
       failIdx: out machine, stream: role=stream}
  hipMemcpy3DBatchAsync:
    effect: copy
    params: {opList: count=numOps role=batch, failIdx: out machine, stream: role=stream}

  hipMemcpyToArray:
    effect: copy
    params: {dst: role=to, src: address role=from, count: role=width, kind: role=kind}
  hipMemcpyFromArray:
    effect: copy
    params: {dst: address role=to, srcArray: role=from, count: role=width, kind: role=kind}
  hipMemcpy2DToArray:
    effect: copy
    params:
      {dst: role=to, src: address role=from, spitch: role=from_pitch, width: role=width,
       height: role=height, kind: role=kind}
  hipMemcpy2DToArrayAsync:
    effect: copy
    params:
      {dst: role=to, src: address role=from, spitch: role=from_pitch, width: role=width,
       height: role=height, kind: role=kind, stream: role=stream}
  hipMemcpy2DFromArray:
    effect: copy
    params:
      {dst: address role=to, dpitch: role=to_pitch, src: role=from, width: role=width,
       height: role=height, kind: role=kind}
  hipMemcpy2DFromArrayAsync:
    effect: copy
    params:
      {dst: address role=to, dpitch: role=to_pitch, src: role=from, width: role=width,
       height: role=height, kind: role=kind, stream: role=stream}
  hipMemcpy2DArrayToArray:
    effect: copy
    params: {dst: role=to, src: role=from, width: role=width, height: role=height, kind: role=kind}
  hipMemcpyHtoA:
    effect: copy
    params: {dstArray: role=to, srcHost: address role=from, count: role=width}
  hipMemcpyHtoAAsync:
    effect: copy
    params:
      {dstArray: role=to, srcHost: address role=from, ByteCount: role=width, stream: role=stream}
  hipMemcpyAtoH:
    effect: copy
    params: {dst: address role=to, srcArray: role=from, count: role=width}
  hipMemcpyAtoHAsync:
    effect: copy
    params:
      {dstHost: address role=to, srcArray: role=from, ByteCount: role=width, stream: role=stream}
  hipMemcpyAtoA:
    effect: copy
    params: {dstArray: role=to, srcArray: role=from, ByteCount: role=width}
  hipMemcpyAtoD:
    effect: copy
    params: {dstDevice: role=to, srcArray: role=from, ByteCount: role=width}
  hipMemcpyDtoA:
    effect: copy
    params: {dstArray: role=to, srcDevice: role=from, ByteCount: role=width}
per_thread:
  hipMemcpy_spt: hipMemcpy
  hipMemcpyAsync_spt: hipMemcpyAsync
  hipMemcpyToSymbol_spt: hipMemcpyToSymbol
  hipMemcpyToSymbolAsync_spt: hipMemcpyToSymbolAsync
  hipMemcpyFromSymbol_spt: hipMemcpyFromSymbol
  hipMemcpyFromSymbolAsync_spt: hipMemcpyFromSymbolAsync
  hipMemcpy2D_spt: hipMemcpy2D
  hipMemcpy2DAsync_spt: hipMemcpy2DAsync
  hipMemcpy3D_spt: hipMemcpy3D
  hipMemcpy3DAsync_spt: hipMemcpy3DAsync
  hipMemcpyFromArray_spt: hipMemcpyFromArray
  hipMemcpy2DToArray_spt: hipMemcpy2DToArray
  hipMemcpy2DToArrayAsync_spt: hipMemcpy2DToArrayAsync
  hipMemcpy2DFromArray_spt: hipMemcpy2DFromArray
  hipMemcpy2DFromArrayAsync_spt: hipMemcpy2DFromArrayAsync
