stormfold_add_test(guarantees changes_test.cpp floods_test.cpp edges_test.cpp statements_test.cpp words_test.cpp
                   examples_test.cpp ${optimised_if_sanitized})

# Sanitizers and unoptimised code take several times the stack.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND STORMFOLD_LINK_COMPILED AND NOT sanitized
   AND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "-O[123s]")
    include(CheckCXXSymbolExists)
    check_cxx_symbol_exists(__GLIBC__ features.h STORMFOLD_HAS_GLIBC)
    if(STORMFOLD_HAS_GLIBC)
        target_sources(test-guarantees PRIVATE stack_test.cpp)
    endif()
endif()

add_test(NAME include-order
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/include_order.cmake)
