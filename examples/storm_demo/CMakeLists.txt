stormfold_add_program(stormfold-demo main.cpp)

if(STORMFOLD_BUILD_TESTS)
    # It fails unless its counts add up and the spill has its request.
    add_test(NAME demo COMMAND stormfold-demo)
    set_tests_properties(demo PROPERTIES LABELS example PROCESSORS 2)
endif()
