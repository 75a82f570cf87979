// What `morse solve` tells: its progress, its result as text or JSON, and its history as a plot.
#pragma once

#include <chrono>
#include <cmath>
#include <vector>

#include "morse_sparse.h"
#include "solve.hpp"

namespace morse::cli {

struct Iterate {
    std::int64_t iteration;
    double residual;
};

struct SolveReport {
    bool has_run = false; ///< Otherwise `message` says why not, and the rest is unknown.
    std::string message;
    morse_sparse_result result{};
    std::int64_t rows = 0;
    std::int64_t entries = 0;
    std::int64_t columns = 0; ///< Right-hand sides, or eigenvalues.
    double seconds = 0;
    std::vector<double> eigenvalues;
    std::vector<std::vector<Iterate>> history; ///< Of the first few columns, if a plot is wanted.
    std::string written;                       ///< The file that got the result.

    bool has_converged() const { return has_run && result.status == MORSE_SPARSE_SUCCESS; }
};

/// A line on standard error, if that is a terminal, which is rewritten as the solver goes and cleared at the
/// end.
class Progress {
public:
    Progress();
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    void show(const std::string& text) const;
    /// At most ten times a second.
    void show(std::int64_t column, std::int64_t columns, const Iterate& iterate);

private:
    bool is_terminal_;
    std::chrono::steady_clock::time_point next_;
};

__attribute__((format(printf, 1, 2))) std::string formatted(const char* format, ...);

/// Valid UTF-8 with no control characters: any others become question marks.
std::string printable(const std::string& text);

std::string as_text(const SolveRequest& request, const SolveReport& report);
std::string as_json(const SolveRequest& request, const SolveReport& report);
std::string as_svg(const SolveRequest& request, const SolveReport& report);

/// Such as "cg with multigrid: converged in 12 iterations".
std::string verdict(const SolveReport& report);

} // namespace morse::cli
