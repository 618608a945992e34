# Errors, versions and names.
traits:
  last_error: reads the thread's last error, whose meaning changed in HIP 7.0
real:
  hipGetLastError: {traits: [local, last_error]}
  hipExtGetLastError: {traits: [local, last_error]}
  hipPeekAtLastError: {traits: [local, last_error]}
  hipGetErrorName: {traits: [local], returns: machine}
  hipGetErrorString: {traits: [local], returns: machine}
  hipDrvGetErrorName: {traits: [local], params: {errorString: out machine}}
  hipDrvGetErrorString: {traits: [local], params: {errorString: out machine}}
  hipDriverGetVersion: {traits: [local], params: {driverVersion: out machine}}
  hipRuntimeGetVersion: {traits: [local], params: {runtimeVersion: out machine}}
  hipApiName: {traits: [local], returns: machine}
  hipGetCmdName:
    declare: {returns: const char *, params: {id: unsigned int}}
    traits: [local]
    returns: machine
