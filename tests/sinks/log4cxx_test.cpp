#include "folding_log4cxx.hpp"

#include <log4cxx/fileappender.h>
#include <log4cxx/logger.h>
#include <log4cxx/mdc.h>
#include <log4cxx/ndc.h>
#include <log4cxx/patternlayout.h>

#include <memory>
#include <string>

#include "support/catch.hpp"
#include "support/log_file.hpp"

namespace {

/// A logger that writes `<MDC's tenant|NDC> message` to a file, through the recipe's filter.
class FoldedLogger {
public:
    explicit FoldedLogger(const LogFile& file)
        : appender_(std::make_shared<log4cxx::FileAppender>(
              std::make_shared<log4cxx::PatternLayout>("<%X{tenant}|%x> %m%n"), file.path())) {
        appender_->addFilter(folding);
        logger->addAppender(appender_);
    }
    ~FoldedLogger() {
        folding->gate.flush();
        appender_->clearFilters();
        logger->removeAllAppenders();
    }
    FoldedLogger(const FoldedLogger&) = delete;
    FoldedLogger& operator=(const FoldedLogger&) = delete;

private:
    log4cxx::AppenderPtr appender_;

public:
    const std::shared_ptr<Folding> folding = std::make_shared<Folding>(*appender_);
    const log4cxx::LoggerPtr logger = log4cxx::Logger::getLogger("orders");
};

}  // namespace

TEST_CASE("log4cxx: a summary has no context of the thread that writes it, and that thread keeps its own") {
    const LogFile file;
    const FoldedLogger folded(file);
    for (int n = 0; n < 10; ++n) LOG4CXX_ERROR(folded.logger, "attempt " << n << " refused");
    const log4cxx::MDC tenant("tenant", "acme");
    const log4cxx::NDC request("checkout");
    folded.folding->gate.flush();
    LOG4CXX_ERROR(folded.logger, "timed out");

    CHECK(file.tally("refused").suppressed == 9);
    CHECK(file.tally("acme").summaries.empty());
    CHECK(file.tally("checkout").summaries.empty());
    CHECK(file.lines().back() == "<acme|checkout> timed out");
}

#ifdef LOG4CXX_ERROR_ASYNC  // From 1.6 on.
TEST_CASE("log4cxx: messages that are formatted late fold by their text") {
    const LogFile file;
    {
        const FoldedLogger folded(file);
        for (int n = 0; n < 10; ++n) {
            LOG4CXX_ERROR_ASYNC(folded.logger, "attempt " << n << " refused");
            LOG4CXX_ERROR_ASYNC(folded.logger, "disk " << n << " is full");
        }
    }
    for (const char* text : {"refused", "is full"}) {
        CHECK(file.tally(text).passed.size() == 1);
        CHECK(file.tally(text).suppressed == 9);
    }
}
#endif
