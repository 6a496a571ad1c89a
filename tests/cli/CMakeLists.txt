if(NOT TARGET stormfold-cli)
    return()
endif()

find_program(STORMFOLD_PYTEST_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/build/venv/bin NO_CACHE REQUIRED)
add_test(NAME cli COMMAND ${STORMFOLD_PYTEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set(environment STORMFOLD_TOOL=$<TARGET_FILE:stormfold-cli>)
if(TARGET stormfold::minilm)
    list(APPEND environment STORMFOLD_TOOL_MODEL=${PROJECT_SOURCE_DIR}/build/model)
endif()
set_tests_properties(cli PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
if(NOT DEFINED ENV{CI})
    set_tests_properties(cli PROPERTIES SKIP_REGULAR_EXPRESSION "No module named pytest")
endif()

# It fails unless its counts add up.
add_test(NAME demo COMMAND stormfold-demo)
