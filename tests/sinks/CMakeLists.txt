include(${PROJECT_SOURCE_DIR}/packaging/cmake/loggers.cmake)

stormfold_add_test(sinks gate_test.cpp)
set(sources spdlog_test.cpp glog_test.cpp boost_log_test.cpp)
set(loggers spdlog::spdlog glog::glog Boost::log)
foreach(source logger IN ZIP_LISTS sources loggers)
    if(TARGET ${logger})
        target_sources(test-sinks PRIVATE ${source})
        target_link_libraries(test-sinks PRIVATE ${logger})
    elseif(DEFINED ENV{CI} AND STORMFOLD_FIND_LOGGERS AND NOT CMAKE_CROSSCOMPILING)
        message(SEND_ERROR "${source} needs ${logger}")
    else()
        message(STATUS "Not compiled, for want of ${logger}: ${source}")
    endif()
endforeach()

# The loggers' templates take far longer to optimise than these tests take to run.
target_compile_options(test-sinks PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
