# A script: the examples, the tool among them, use only what any host can.
file(GLOB_RECURSE sources ${ROOT}/examples/*.[ch]pp ${ROOT}/examples/*.[ch])
if(NOT sources)
    message(FATAL_ERROR "There are no examples under ${ROOT}")
endif()

foreach(source IN LISTS sources)
    file(READ ${source} text)
    string(REPLACE "CLI::detail::" "" text "${text}")  # CLI11's own.
    string(REGEX MATCHALL "[^\n]*(detail/|detail::|::detail|namespace detail|STORMFOLD_DETAIL)[^\n]*" uses "${text}")
    if(uses)
        message(SEND_ERROR "${source} uses a private part of the library: ${uses}")
    endif()
endforeach()
