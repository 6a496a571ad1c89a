stormfold_add_test(deduplicator
    options_test.cpp promises_test.cpp summary_test.cpp stage_two_test.cpp trials_test.cpp allocation_test.cpp
    pace_test.cpp storms_test.cpp stencils_test.cpp live_test.cpp ${optimised_if_sanitized})
