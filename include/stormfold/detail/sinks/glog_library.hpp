#pragma once

// ng-log continues glog under other names. It is used if it is installed, unless the file has already included glog.
#if !defined(GLOG_LOGGING_H) && __has_include(<ng-log/logging.h>)
#include <ng-log/logging.h>
#define STORMFOLD_DETAIL_NG_LOG
#else
#include <glog/logging.h>
#endif

#include <stormfold/version.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail {

#ifdef STORMFOLD_DETAIL_NG_LOG
namespace glog = ::nglog;
inline bool is_glog_initialised() { return glog::IsLoggingInitialized(); }
#else
namespace glog = ::google;
inline bool is_glog_initialised() { return glog::IsGoogleLoggingInitialized(); }
#endif

inline constexpr auto glog_info = static_cast<glog::LogSeverity>(0);
inline constexpr auto glog_fatal = static_cast<glog::LogSeverity>(glog::NUM_SEVERITIES - 1);

}  // namespace stormfold::inline STORMFOLD_ABI::detail
