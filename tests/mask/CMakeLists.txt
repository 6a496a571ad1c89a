stormfold_add_test(mask hash_test.cpp kernels_test.cpp masker_test.cpp rules_test.cpp values_test.cpp
    OPTIMISED KERNELS ${mask_kernels})

# A program with no symbols that crashes for real. It handles the signal itself, so it is built without sanitizers.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
    stormfold_add_program(stripped-crasher HEADER_ONLY stripped_crasher.cpp)
    set_target_properties(stripped-crasher PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(stripped-crasher PRIVATE -fno-sanitize=all -fno-optimize-sibling-calls)
    target_link_options(stripped-crasher PRIVATE -fno-sanitize=all -pie -s)
    add_dependencies(test-mask stripped-crasher)
    target_sources(test-mask PRIVATE stripped_test.cpp)
    target_compile_definitions(test-mask PRIVATE STORMFOLD_CRASHER="$<TARGET_FILE:stripped-crasher>")
endif()

# An emulated Haswell runs the AVX2 kernel, unless LZCNT is hidden from it. The emulator cannot run a sanitized program.
find_program(STORMFOLD_QEMU_X86 qemu-x86_64)
if(STORMFOLD_QEMU_X86 AND "avx2" IN_LIST mask_kernels AND NOT sanitized AND NOT CMAKE_CXX_FLAGS MATCHES -march)
    set(program -E STORMFOLD_KERNEL=avx2 $<TARGET_FILE:test-mask> "kernels equal the scalar machine at every batch edge")
    add_test(NAME cpu-with-lzcnt COMMAND ${STORMFOLD_QEMU_X86} -cpu Haswell ${program})
    add_test(NAME cpu-without-lzcnt COMMAND ${STORMFOLD_QEMU_X86} -cpu Haswell,-abm ${program})
    set_tests_properties(cpu-without-lzcnt PROPERTIES PASS_REGULAR_EXPRESSION "cannot run the kernel avx2")
endif()
