#include <CLI/CLI.hpp>

#include "trial.hpp"

namespace gateway {

std::variant<Trial, int> parse_arguments(int argc, const char* const* argv) {
    Trial trial;
    CLI::App app("Logs a storm of connection-refused traces from two threads, and judges what is left of it.");
    app.add_option("--seconds", trial.seconds, "How long it lasts [600]")->check(CLI::Range(1, 86'400));
    app.add_option("--rate", trial.rate, "Records a second [45000]")->check(CLI::Range(100, 10'000'000));
    app.add_flag("--tool", trial.through_tool, "Pipe it through the stormfold command, not the library in process");
    app.add_option("--model", trial.model, "Embed with the MiniLM in this folder, not with SimHash");
    app.add_flag("--new-users", trial.new_users, "Name a new user in every trace");
    app.add_option("--spill", trial.spill, "Keep the suppressed records in this ring file");
    app.add_flag("--counts-only", trial.counts_only, "Judge nothing that depends on the machine's speed");
    app.add_option("--csv", trial.csv, "Write each second's figures to this file");
    app.add_option("--write", trial.write, "Only write this many records to standard output");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error);
    }
    return trial;
}

}  // namespace gateway
