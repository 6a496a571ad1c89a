// example-minilm MODEL [FILE]
//
// During a rolling deploy, two builds throw one fault from a class that has moved. The model folds them into one storm.
// With FILE, it also saves the quantised model there; name that file as MODEL the next time.

#include <stormfold/minilm.hpp>
#include <stormfold/stormfold.hpp>

#include <chrono>
#include <cstdio>
#include <thread>

namespace {

constexpr const char* old_build = R"(java.lang.IllegalStateException: pool is closed
	at com.acme.billing.InvoiceStore.loadInvoice(InvoiceStore.java:41)
	at com.acme.billing.InvoiceController.show(InvoiceController.java:17))";

constexpr const char* new_build = R"(java.lang.IllegalStateException: pool is closed
	at com.acme.billing.data.InvoiceStore.loadInvoice(InvoiceStore.java:41)
	at com.acme.billing.ReminderJob.run(ReminderJob.java:88))";

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 2 || argc > 3) {
        std::fputs("usage: example-minilm MODEL [FILE]\n", stderr);
        return 2;
    }
    const stormfold::MiniLm model{argv[1]};
    if (argc == 3) model.save(argv[2]);

    const auto report = [](const stormfold::Summary& summary) { std::puts(to_string(summary).c_str()); };
    stormfold::Deduplicator<stormfold::MiniLmPolicy> dedup{{}, report, {.embedder = model}};

    // The first record of each name passes, as the worker has yet to compare them.
    for (int request = 0; request < 500; ++request) {
        const char* const trace = request % 2 == 0 ? old_build : new_build;
        if (dedup.check(trace).should_log()) std::puts(trace);
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
} catch (const stormfold::ModelError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
