# The examples of release 0.2, unchanged, build against today's headers with no warning, and still fold. Its tool is not
# among them, since that included private headers; tests/cli holds us to its flags.
function(stormfold_add_released_example folder)
    stormfold_add_program(v0.2-${folder} ${release_0_2}/examples/${folder}/main.cpp)
    target_link_libraries(v0.2-${folder} PRIVATE ${ARGN})
    stormfold_skip_optimising(v0.2-${folder})
    set_target_properties(v0.2-${folder} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

foreach(folder IN ITEMS storm_demo inhouse_logger custom_embedder line_host)
    stormfold_add_released_example(${folder})
    stormfold_add_run(v0.2-${folder} v0.2-${folder})
endforeach()
set_target_properties(v0.2-inhouse_logger PROPERTIES ENABLE_EXPORTS ON)
# The other two fail unless their counts add up.
set_tests_properties(v0.2-custom_embedder v0.2-line_host PROPERTIES PASS_REGULAR_EXPRESSION DUPLICATE_SUPPRESSED)

if(TARGET stormfold::minilm)
    stormfold_add_released_example(minilm ${stormfold_minilm})
    stormfold_add_run(v0.2-minilm v0.2-minilm build/model)
    set_tests_properties(v0.2-minilm PROPERTIES PASS_REGULAR_EXPRESSION DUPLICATE_SUPPRESSED)
endif()

# It is only built, since it needs Redis servers to run.
if(TARGET redis-outage)
    pkg_check_modules(hiredis REQUIRED QUIET IMPORTED_TARGET hiredis)
    stormfold_add_released_example(redis_outage spdlog::spdlog PkgConfig::hiredis)
endif()
