foreach(part engine loader memory)
  hrr_unit_test(softgpu-${part} SOURCES ${part}_test.c LIBRARIES hrr_softgpu)
endforeach()
