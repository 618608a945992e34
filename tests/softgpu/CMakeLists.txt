hrr_unit_test(softgpu-layout SOURCES layout_test.c ../../softgpu/loader/layout.c
              LIBRARIES hrr_code_object)
