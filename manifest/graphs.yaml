# Graphs as wholes: making, capturing, instantiating and launching them.
handles:
  graph: {types: [hipGraph_t]}
  node: {types: [hipGraphNode_t]}
  exec: {types: [hipGraphExec_t]}
effects:
  create_graph: makes an empty graph
  clone_graph: makes a copy of `original`
  destroy_graph: ends a graph and its nodes
  begin_capture: the stream's later work becomes nodes, and does not run
  end_capture: returns the captured graph
  inspect_capture: returns the graph that is being captured, and the nodes that the next one follows
  steer_capture: changes the nodes that the next captured one follows
  instantiate: makes an executable copy of a graph
  update_exec: gives an executable graph the settings of another graph of the same shape
  launch_graph: queues an executable graph
  destroy_exec: ends an executable graph
roles:
  graph: the graph that the call makes, changes or reads
  exec: the executable graph
  original: the graph or node that is copied or looked up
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

  hipDeviceGetGraphMemAttribute: {params: {value: out machine as=uint64_t*}}
  hipDeviceSetGraphMemAttribute: {params: {value: in as=uint64_t*}}
  hipDeviceGraphMemTrim: {}
noop:
  hipGraphDebugDotPrint: {reason: "it only writes a file, at a path that an archive must not choose"}
per_thread:
  hipStreamBeginCapture_spt: hipStreamBeginCapture
  hipStreamEndCapture_spt: hipStreamEndCapture
  hipStreamIsCapturing_spt: hipStreamIsCapturing
  hipStreamGetCaptureInfo_spt: hipStreamGetCaptureInfo
  hipStreamGetCaptureInfo_v2_spt: hipStreamGetCaptureInfo_v2
  hipGraphLaunch_spt: hipGraphLaunch
