stormfold_add_test(spill records_test.cpp ring_test.cpp file_test.cpp process_test.cpp ${optimised_if_sanitized})
