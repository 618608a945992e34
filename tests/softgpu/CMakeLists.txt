hrr_unit_test(softgpu-layout SOURCES layout_test.c ../../softgpu/loader/layout.c
              LIBRARIES hrr_code_object)
hrr_unit_test(softgpu-hsa SOURCES hsa_test.c LIBRARIES hrr_softgpu)
