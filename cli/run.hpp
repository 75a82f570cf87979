// `morse run`.
#pragma once

#include <optional>

namespace morse::cli {

struct RunRequest {
    bool wants_report;
    char** command; ///< Ends with a null pointer.
};

/// Nothing, unless the words are `morse run [--report] [--] COMMAND...`.
std::optional<RunRequest> parse_run(char** argv);

/// Returns the command's exit status, or dies of the signal that it died of.
int run_command(const RunRequest& request);

} // namespace morse::cli
