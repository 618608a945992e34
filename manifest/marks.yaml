# The functions of include/hrr/marks.h, by which an allocator tells of the pieces of its pools.
traits:
  own: the capture library defines it, and no runtime does
effects:
  mark_allocation:
    means: says that a piece of an allocation has been handed out, in place of any that it overlaps
    needs: [address, size]
  mark_release:
    means: says that no work which is queued from now on will use the piece at `address`
    needs: [address]
noop:
  hrr_mark_allocation:
    declare: {returns: void, params: {address: const void *, size: size_t}}
    effect: mark_allocation
    traits: [own]
    params: {address: address role=address, size: role=size}
    reason: it is hrr's own, and only --check-memory reads it
  hrr_mark_release:
    declare: {returns: void, params: {address: const void *}}
    effect: mark_release
    traits: [own]
    params: {address: address role=address}
    reason: it is hrr's own, and only --check-memory reads it
