// `morse solve`.
#pragma once

#include <cstdint>
#include <string>

namespace morse::cli {

/// An empty name is no file, and 0 asks for the library's default.
struct SolveRequest {
    std::string matrix;
    std::string rhs;
    std::string mass;
    std::string method = "auto";
    std::string precond = "auto";
    double tolerance = 1e-8;
    int max_iterations = 0;
    int restart = 0;
    int eigenvalues = 0;
    bool largest = false;
    bool gpu = false;
    std::string out;
    std::string plot;
    bool json = false;
};

/// With commas between.
std::string method_names();
std::string precond_names();

/// Returns the exit status: 0 if it converged, 1 if not, and 2 after a fault in the input or output.
int run_solve(const SolveRequest& request);

} // namespace morse::cli
