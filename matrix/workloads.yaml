# The releases on whose runtimes the matrix has passed. docs/coverage.md marks the others.
run_on: ["5.2", "5.7", "6.4", "7.2"]

# The programs in workloads/.
workloads:
  allocation: {}
  arrays: {}
  callbacks: {replay: stubbed}
  copies: {}
  descriptors: {replay: refused}
  devices: {}
  fills: {}
  graph_capture: {}
  graph_copies: {}
  graph_nodes: {}
  graphs: {}
  interop: {replay: refused}
  ipc: {}
  launches: {}
  linker: {}
  modules: {}
  multi_device: {replay: refused}
  peers: {gpus: 2}
  pools: {}
  streams: {}
  texture_references: {}
  textures: {}
  tools: {}
  virtual_memory: {}
