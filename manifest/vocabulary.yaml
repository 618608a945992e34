# Words that several families share.
traits:
  local: touches only its own thread's state or constants, so it needs no place in the global order
  poll: asks whether work has finished; replay waits where the recording saw success
  machine_result: whether it succeeds depends on the machine, so its result is not compared
roles:
  stream: {means: the stream that takes the work, types: [stream]}
  event: {means: the event that is recorded or waited for, types: [event]}
  device: the ordinal of the device that the call is about
  flags: options that change the effect
