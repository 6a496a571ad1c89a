stormfold_add_test(values ranges_test.cpp values_test.cpp model_test.cpp)
