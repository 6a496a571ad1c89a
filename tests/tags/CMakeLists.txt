stormfold_add_test(tags tag_context_test.cpp)
