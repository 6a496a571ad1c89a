# A script: every header outside detail/ is listed in the manual, and no released path has gone.
# Add to this list at each release, and never take from it. It holds all that 0.3's manual lists.
set(released
    clock.hpp decision.hpp deduplicator.hpp group/embedder.hpp group/simhash.hpp hash/hasher.hpp hash/murmur.hpp
    hash/tag_context.hpp mask/masker.hpp mask/normalizer.hpp mask/rules.hpp minilm.hpp minilm/embedder.hpp
    minilm/error.hpp options.hpp policy.hpp prometheus.hpp record.hpp sinks/boost_log.hpp sinks/gate.hpp sinks/glog.hpp
    sinks/spdlog.hpp sinks/stack_cache.hpp stats.hpp stormfold.hpp stream/assembled_record.hpp stream/assembler.hpp
    stream/event_time.hpp stream/level.hpp summary.hpp summary_json.hpp ticker.hpp version.hpp
    # Since 0.3.
    inspection.hpp redactor.hpp spill.hpp stormfold.h stream/members.hpp stream/time.hpp stream/wrapper.hpp
    summary_parts.hpp summary_reader.hpp text.hpp)

file(READ ${ROOT}/docs/installing.md manual)
string(REGEX MATCH "\n## Public headers\n[^#]*" section "${manual}")
string(REGEX MATCHALL "[a-z0-9_/]+\\.h[p]*" listed "${section}")
foreach(header IN LISTS released listed)
    if(NOT EXISTS ${ROOT}/include/stormfold/${header})
        message(SEND_ERROR "stormfold/${header} is a public path, and must keep working")
    endif()
endforeach()

file(GLOB_RECURSE unlisted RELATIVE ${ROOT}/include/stormfold ${ROOT}/include/stormfold/*.h*)
list(FILTER unlisted EXCLUDE REGEX ^detail/)
list(REMOVE_ITEM unlisted ${listed})
if(unlisted)
    message(SEND_ERROR "Move these under detail/, or list them under \"Public headers\" in docs/installing.md: ${unlisted}")
endif()
