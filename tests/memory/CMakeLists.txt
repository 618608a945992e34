hrr_unit_test(memory_geometry SOURCES geometry.c LIBRARIES hrr_api)
