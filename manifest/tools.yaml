# Calls that serve profilers and compilers, not the program's own work.
noop:
  hipProfilerStart: {reason: "only a profiler sees it"}
  hipProfilerStop: {reason: "only a profiler sees it"}
  hipProfilerEnableExt: {reason: "only a profiler sees it"}
  hipProfilerDisableExt: {reason: "only a profiler sees it"}
  hipProfilerGetRecordsExt: {reason: "it only reads what the profiler saw"}
  hipProfilerRegisterChunkCallbackExt: {reason: "it attaches a tracer, which only watches"}
  hipExtEnableLogging: {reason: "it only changes what the runtime logs"}
  hipExtDisableLogging: {reason: "it only changes what the runtime logs"}
  hipExtSetLoggingParams: {reason: "it only changes what the runtime logs"}
  __hipOnError:
    declare: {returns: void, params: {err_info: const void *}, since: "7.15"}
    reason: it does nothing, and is there for a debugger's breakpoint
  hipRegisterApiCallback: {reason: "it attaches a tracer, which only watches"}
  hipRemoveApiCallback: {reason: "it detaches a tracer, which only watches"}
  hipRegisterActivityCallback: {reason: "it attaches a tracer, which only watches"}
  hipRemoveActivityCallback: {reason: "it detaches a tracer, which only watches"}
  hipInitActivityCallback:
    declare:
      returns: void
      params: {id_callback: void *, op_callback: void *, arg: void *}
      until: "5.2"
    reason: it attaches a tracer, which only watches
  hipEnableActivityCallback:
    declare: {returns: uint8_t, params: {op: unsigned int, enable: uint8_t}, until: "5.2"}
    reason: it switches a tracer, which only watches
  hipRegisterTracerCallback:
    declare: {returns: void, params: {function: void *}, since: "5.7"}
    reason: it attaches a tracer, which only watches
  __hipGetPCH: {reason: "it hands the run-time compiler a constant, and compiled code is recorded"}
