stormfold_add_benchmark(deduplicator check.cpp)
