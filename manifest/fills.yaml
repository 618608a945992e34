# Fills. They share the roles of copies, and have no `from`.
effects:
  fill:
    means: sets memory to one value
    needs: [to, width|columns]
    takes: [stream, element, height, to_pitch]
roles:
  element: a value whose own size is the unit that `width` counts
  element_size: that unit, in bytes
types:
  hipMemsetParams:
    {dst: address role=to, pitch: role=to_pitch, elementSize: role=element_size,
     width: role=width, height: role=height}
  HIP_MEMSET_NODE_PARAMS:
    {dst: role=to, pitch: role=to_pitch, elementSize: role=element_size,
     width: role=width, height: role=height}
real:
  hipMemset:
    effect: fill
    params: {dst: address role=to, sizeBytes: role=width}
  hipMemsetAsync:
    effect: fill
    params: {dst: address role=to, sizeBytes: role=width, stream: role=stream}
  hipMemsetD8: {effect: fill, params: {dest: role=to, value: role=element, count: role=width}}
  hipMemsetD8Async:
    effect: fill
    params: {dest: role=to, value: role=element, count: role=width, stream: role=stream}
  hipMemsetD16: {effect: fill, params: {dest: role=to, value: role=element, count: role=width}}
  hipMemsetD16Async:
    effect: fill
    params: {dest: role=to, value: role=element, count: role=width, stream: role=stream}
  hipMemsetD32: {effect: fill, params: {dest: role=to, value: role=element, count: role=width}}
  hipMemsetD32Async:
    effect: fill
    params: {dst: role=to, value: role=element, count: role=width, stream: role=stream}

  hipMemset2D:
    effect: fill
    params: {dst: address role=to, pitch: role=to_pitch, width: role=width, height: role=height}
  hipMemset2DAsync:
    effect: fill
    params:
      {dst: address role=to, pitch: role=to_pitch, width: role=width,
       height: role=height, stream: role=stream}
  hipMemset3D: {effect: fill, params: {pitchedDevPtr: role=to}}
  hipMemset3DAsync:
    effect: fill
    params: {pitchedDevPtr: role=to, stream: role=stream}
  # HIP 7.2 counts these widths in bytes, whatever the size of the value. It may write beyond them,
  # to a multiple of 16 values, but never more than `width` values.
  hipMemsetD2D8:
    effect: fill
    params: {dst: role=to, dstPitch: role=to_pitch, width: role=width, height: role=height}
  hipMemsetD2D8Async:
    effect: fill
    params:
      {dst: role=to, dstPitch: role=to_pitch, width: role=width,
       height: role=height, stream: role=stream}
  hipMemsetD2D16:
    effect: fill
    params: {dst: role=to, dstPitch: role=to_pitch, width: role=width, height: role=height}
  hipMemsetD2D16Async:
    effect: fill
    params:
      {dst: role=to, dstPitch: role=to_pitch, width: role=width,
       height: role=height, stream: role=stream}
  hipMemsetD2D32:
    effect: fill
    params: {dst: role=to, dstPitch: role=to_pitch, width: role=width, height: role=height}
  hipMemsetD2D32Async:
    effect: fill
    params:
      {dst: role=to, dstPitch: role=to_pitch, width: role=width,
       height: role=height, stream: role=stream}
per_thread:
  hipMemset_spt: hipMemset
  hipMemsetAsync_spt: hipMemsetAsync
  hipMemset2D_spt: hipMemset2D
  hipMemset2DAsync_spt: hipMemset2DAsync
  hipMemset3D_spt: hipMemset3D
  hipMemset3DAsync_spt: hipMemset3DAsync
