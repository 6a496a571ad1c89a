stormfold_add_test(secrets finder_test.cpp)
