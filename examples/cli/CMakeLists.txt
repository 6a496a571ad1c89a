if(NOT UNIX)
    message(STATUS "stormfold-cli is not built: it needs POSIX pipes and signals")
    return()
endif()

stormfold_require(CLI11 https://github.com/CLIUtils/CLI11.git v2.4.2)
stormfold_require(nlohmann_json https://github.com/nlohmann/json.git v3.11.3)
find_package(ZLIB)

stormfold_add_program(stormfold-cli main.cpp command.cpp signals.cpp folder.cpp json_lines.cpp log_file.cpp
    native/forms.cpp native/header.cpp record_times.cpp spill.cpp terminal.cpp timeline/timeline.cpp timeline/print.cpp)
set_target_properties(stormfold-cli PROPERTIES OUTPUT_NAME stormfold)
target_link_libraries(stormfold-cli PRIVATE nlohmann_json::nlohmann_json)

if(ZLIB_FOUND)
    target_link_libraries(stormfold-cli PRIVATE ZLIB::ZLIB)
    set_source_files_properties(log_file.cpp PROPERTIES COMPILE_DEFINITIONS STORMFOLD_CLI_HAS_ZLIB)
endif()

if(TARGET stormfold::minilm)
    target_sources(stormfold-cli PRIVATE model.cpp)
    target_link_libraries(stormfold-cli PRIVATE ${stormfold_minilm})
    target_compile_definitions(stormfold-cli PRIVATE STORMFOLD_CLI_HAS_MINILM)
endif()

# It runs once, and optimising CLI11 would take longer than compiling the rest of the tool. It is linked last, because the
# linker keeps the first copy of each inline function, and the whole tool would call these unoptimised ones.
add_library(stormfold-cli-arguments STATIC arguments.cpp)
target_link_libraries(stormfold-cli-arguments PRIVATE ${stormfold_core} CLI11::CLI11)
stormfold_use_warnings(stormfold-cli-arguments)
stormfold_skip_optimising(stormfold-cli-arguments)
target_link_libraries(stormfold-cli PRIVATE stormfold-cli-arguments)

if(STORMFOLD_INSTALL)
    install(TARGETS stormfold-cli OPTIONAL)
endif()
