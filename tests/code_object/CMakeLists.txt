foreach(name image metadata strip target)
  hrr_unit_test(code_object_${name} SOURCES test_${name}.c samples.c LIBRARIES hrr_code_object)
endforeach()
