stormfold_add_test(secrets finder_test.cpp summaries_test.cpp)
