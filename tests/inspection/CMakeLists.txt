stormfold_add_test(inspection inspect_test.cpp summary_parts_test.cpp)

add_test(NAME examples-are-public
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/public_examples.cmake)
