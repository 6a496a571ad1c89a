// The `stormfold` command: a filter that folds log storms. docs/tool.md is its manual.

#include <stormfold/mask/masker.hpp>

#include <string>
#include <variant>

#include "command.hpp"
#include "destination.hpp"
#include "failures.hpp"
#include "messages.hpp"
#include "pipeline.hpp"
#include "settings.hpp"
#include "signals.hpp"

namespace {

cli::ExitStatus read_files(const cli::Settings& settings) {
    cli::signals::install(settings);
    const cli::ExitStatus status = cli::reporting_failures([&] {
        cli::Destination destination(settings, STDOUT_FILENO);
        cli::Pipeline pipeline(settings, destination);
        const cli::ExitStatus result = pipeline.run();
        pipeline.totals().print(settings);
        return result;
    });
    cli::signals::pass_on();
    return status;
}

}  // namespace

int main(int argc, char** argv) {
    const auto parsed = cli::parse_arguments(argc, argv);
    const auto* settings = std::get_if<cli::Settings>(&parsed);
    if (settings == nullptr) return static_cast<int>(std::get<cli::ExitStatus>(parsed));
    if (const std::string problem = stormfold::kernel_problem(); !problem.empty()) cli::complain(problem);
    if (settings->command.empty()) return static_cast<int>(read_files(*settings));
    return static_cast<int>(cli::reporting_failures([&] { return cli::run_command(*settings); }));
}
