if(NOT UNIX)
    message(STATUS "stormfold-cli is not built: it needs POSIX pipes and signals")
    return()
endif()

stormfold_require(CLI11 https://github.com/CLIUtils/CLI11.git v2.4.2)
stormfold_require(nlohmann_json https://github.com/nlohmann/json.git v3.11.3)
find_package(ZLIB)

stormfold_add_program(stormfold-cli main.cpp arguments.cpp folder.cpp json_lines.cpp log_file.cpp
    native/forms.cpp record_times.cpp terminal.cpp timeline/timeline.cpp timeline/print.cpp)
set_target_properties(stormfold-cli PROPERTIES OUTPUT_NAME stormfold)
target_link_libraries(stormfold-cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# It runs once, and optimising CLI11 would take longer than compiling the rest of the tool.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(ZLIB_FOUND)
    target_link_libraries(stormfold-cli PRIVATE ZLIB::ZLIB)
    set_source_files_properties(log_file.cpp PROPERTIES COMPILE_DEFINITIONS STORMFOLD_CLI_HAS_ZLIB)
endif()

if(TARGET stormfold::minilm)
    target_sources(stormfold-cli PRIVATE model.cpp)
    target_link_libraries(stormfold-cli PRIVATE ${stormfold_minilm})
    target_compile_definitions(stormfold-cli PRIVATE STORMFOLD_CLI_HAS_MINILM)
endif()

if(STORMFOLD_INSTALL)
    install(TARGETS stormfold-cli OPTIONAL)
endif()
