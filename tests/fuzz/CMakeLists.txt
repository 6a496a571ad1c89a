# One libFuzzer program for each parser. The test is a short run with a fixed seed; for a long one, see docs/architecture.md.
function(stormfold_add_fuzzer name)
    # Header-only, since the fuzzer steers by the code that is compiled with its flag.
    stormfold_add_program(fuzz-${name} HEADER_ONLY ${name}.cpp)
    target_include_directories(fuzz-${name} PRIVATE ..)
    target_compile_definitions(fuzz-${name} PRIVATE STORMFOLD_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
    target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
    if(NOT STORMFOLD_BUILD_FUZZERS)
        set_target_properties(fuzz-${name} PROPERTIES EXCLUDE_FROM_ALL ON)  # For editors and clang-tidy.
        return()
    endif()
    target_compile_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(tests fuzz-${name})

    set(corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
    file(MAKE_DIRECTORY ${corpus})
    add_test(NAME fuzz-${name}
             COMMAND fuzz-${name} -seed=1 -max_total_time=5 ${corpus} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
endfunction()

stormfold_add_fuzzer(assembler)
stormfold_add_fuzzer(kernels)
stormfold_add_fuzzer(signature)
stormfold_add_fuzzer(spill)
stormfold_add_fuzzer(stencils)
if(TARGET stormfold::minilm)
    stormfold_add_fuzzer(model stormfold::minilm)
    stormfold_add_fuzzer(tokenizer stormfold::minilm)
endif()
