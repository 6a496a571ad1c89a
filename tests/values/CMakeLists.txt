stormfold_add_test(values values_test.cpp model_test.cpp)
