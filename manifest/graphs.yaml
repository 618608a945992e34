# Graphs as wholes: making, capturing, instantiating and launching them.
handles:
  graph: {types: [hipGraph_t]}
  node: {types: [hipGraphNode_t]}
  exec: {types: [hipGraphExec_t]}
effects:
  create_graph:
    means: makes an empty graph
    needs: [out graph]
  clone_graph:
    means: makes a copy of `original`
    needs: [out graph, original]
  destroy_graph:
    means: ends a graph and its nodes
    needs: [releases graph]
  begin_capture:
    means: the stream's later work becomes nodes, and does not run
    needs: [stream]
    takes: [graph, dependencies]
  end_capture:
    means: returns the captured graph
    needs: [stream, out graph]
  inspect_capture:
    means: returns the graph that is being captured, and the nodes that the next one follows
    needs: [stream, out graph, out dependencies]
  steer_capture:
    means: changes the nodes that the next captured one follows
    needs: [stream, dependencies, flags]
  instantiate:
    means: makes an executable copy of a graph
    needs: [out exec, graph]
  update_exec:
    means: gives an executable graph the settings of another graph of the same shape
    needs: [exec, graph]
  launch_graph:
    means: queues an executable graph
    needs: [exec, stream]
  destroy_exec:
    means: ends an executable graph
    needs: [releases exec]
roles:
  graph:
    means: the graph that the call makes, changes or reads
    types: [graph]
  exec: {means: the executable graph, types: [exec]}
  original: {means: the graph or node that is copied or looked up, types: [graph, node]}
codecs:
  capture_dependencies: an array of nodes that the runtime owns, counted by the last parameter
types:
  hipGraphEdgeData: {reserved: omit}
  hipGraphInstantiateParams: {errNode_out: omit, result_out: omit}
real:
  hipGraphCreate: {effect: create_graph, params: {pGraph: out role=graph}}
  hipGraphClone:
    effect: clone_graph
    params: {pGraphClone: out role=graph, originalGraph: role=original}
  hipGraphDestroy: {effect: destroy_graph, params: {graph: releases role=graph}}

  hipStreamBeginCapture: {effect: begin_capture, params: {stream: role=stream}}
  hipStreamBeginCaptureToGraph:
    effect: begin_capture
    params:
      {stream: role=stream, graph: role=graph, dependencyData: count=numDependencies,
       dependencies: count=numDependencies role=dependencies}
  hipStreamEndCapture: {effect: end_capture, params: {stream: role=stream, pGraph: out role=graph}}
  hipStreamIsCapturing: {params: {pCaptureStatus: out}}
  hipStreamGetCaptureInfo: {params: {pCaptureStatus: out, pId: out machine}}
  hipStreamGetCaptureInfo_v2:
    effect: inspect_capture
    params:
      {stream: role=stream, captureStatus_out: out, id_out: out machine,
       graph_out: out role=graph, numDependencies_out: out machine,
       dependencies_out: out codec=capture_dependencies role=dependencies}
  hipStreamUpdateCaptureDependencies:
    effect: steer_capture
    params:
      {stream: role=stream, dependencies: count=numDependencies role=dependencies, flags: role=flags}
  hipThreadExchangeStreamCaptureMode: {traits: [local], params: {mode: inout}}

  hipGraphInstantiate:
    effect: instantiate
    params:
      {pGraphExec: out role=exec, graph: role=graph, pErrorNode: out omit,
       pLogBuffer: out omit count=bufferSize}
  hipGraphInstantiateWithFlags:
    effect: instantiate
    params: {pGraphExec: out role=exec, graph: role=graph}
  hipGraphInstantiateWithParams:
    effect: instantiate
    params: {pGraphExec: out role=exec, graph: role=graph, instantiateParams: in}
  hipGraphExecUpdate:
    effect: update_exec
    params:
      {hGraphExec: role=exec, hGraph: role=graph, hErrorNode_out: out omit,
       updateResult_out: out always}
  hipGraphExecGetFlags: {params: {flags: out}}
  hipGraphUpload: {}
  hipGraphLaunch: {effect: launch_graph, params: {graphExec: role=exec, stream: role=stream}}
  hipGraphExecDestroy: {effect: destroy_exec, params: {graphExec: releases role=exec}}

  hipDeviceGetGraphMemAttribute: {params: {device: ordinal, value: out machine as=uint64_t*}}
  hipDeviceSetGraphMemAttribute: {params: {device: ordinal, value: in as=uint64_t*}}
  hipDeviceGraphMemTrim: {params: {device: ordinal}}
noop:
  hipGraphDebugDotPrint: {reason: "it only writes a file, at a path that an archive must not choose"}
per_thread:
  hipStreamBeginCapture_spt: hipStreamBeginCapture
  hipStreamEndCapture_spt: hipStreamEndCapture
  hipStreamIsCapturing_spt: hipStreamIsCapturing
  hipStreamGetCaptureInfo_spt: hipStreamGetCaptureInfo
  hipStreamGetCaptureInfo_v2_spt: hipStreamGetCaptureInfo_v2
  hipGraphLaunch_spt: hipGraphLaunch
