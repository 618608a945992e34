hrr_unit_test(model_operations SOURCES operations.c LIBRARIES hrr_model)
hrr_unit_test(model_order SOURCES order.c LIBRARIES hrr_model)
