// The names of statuses, methods and preconditioners.
#include "sparse/solve.hpp"

namespace morse::sparse {
namespace {

template <std::size_t Count>
const char* name_among(const char* const (&names)[Count], int number)
{
    return static_cast<std::size_t>(number) < Count ? names[number] : nullptr;
}

} // namespace

const char* status_name(int status)
{
    static constexpr const char* names[] = {"success",    "iteration limit", "breakdown",  "stagnation",
                                            "divergence", "zero pivot",      "not finite", "stopped",
                                            "bad index",  "bad argument",    "no memory",  "callback failed",
                                            "GPU failed"};
    return name_among(names, status);
}

const char* method_name(int method)
{
    static constexpr const char* names[] = {"auto",         "cg",       "bicgstab", "cgs",    "qmr",
                                            "tfqmr",        "idr",      "gmres",    "minres", "jacobi",
                                            "async-jacobi", "block-cg", "lobpcg"};
    return name_among(names, method);
}

const char* precond_name(int precond)
{
    static constexpr const char* names[] = {"auto",   "none",  "jacobi",  "block-jacobi", "ilu0",     "ic0",
                                            "parilu", "paric", "parilut", "multigrid",    "callback", "ilut"};
    return name_among(names, precond);
}

} // namespace morse::sparse
