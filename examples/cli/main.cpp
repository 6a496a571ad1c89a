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
#include "spill.hpp"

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
    auto parsed = cli::parse_arguments(argc, argv);
    auto* settings = std::get_if<cli::Settings>(&parsed);
    if (settings == nullptr) return static_cast<int>(std::get<cli::ExitStatus>(parsed));
    if (const std::string problem = stormfold::kernel_problem(); !problem.empty()) cli::complain(problem);
    return static_cast<int>(cli::reporting_failures([&] {
        if (!settings->unfold.empty()) return cli::unfold(*settings);
        cli::open_spill(*settings);
        return settings->command.empty() ? read_files(*settings) : cli::run_command(*settings);
    }));
}
