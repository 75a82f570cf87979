// The leading terms of the usual operation counts, as in LAPACK Working Note 41.
#include <algorithm>

#include "watch/routine.hpp"

namespace morse::watch {
namespace {

double lu(double m, double n)
{
    const double least = std::min(m, n);
    return least * least * (std::max(m, n) - least / 3);
}

double forming_q(double m, double n, double k)
{
    return 4 * m * n * k - 2 * (m + n) * k * k + 4 * k * k * k / 3;
}

struct Family {
    std::string_view names; ///< Without the precision, each between spaces.
    FlopCount count;
};

// NOLINTBEGIN(misc-unused-parameters, readability-named-parameter): each formula names what it uses.
constexpr Family families[] = {
    {" scal asum ", [](double, double n, double, double, bool) { return n; }},
    {" axpy dot dotu dotc nrm2 ", [](double, double n, double, double, bool) { return 2 * n; }},
    {" rot ", [](double, double n, double, double, bool) { return 6 * n; }},
    {" gemv ger geru gerc ", [](double m, double n, double, double, bool) { return 2 * m * n; }},
    {" symv hemv spmv hpmv syr2 her2 spr2 hpr2 ",
     [](double, double n, double, double, bool) { return 2 * n * n; }},
    {" trmv trsv tpmv tpsv syr her spr hpr ", [](double, double n, double, double, bool) { return n * n; }},
    {" gemm ", [](double m, double n, double k, double, bool) { return 2 * m * n * k; }},
    {" syrk herk gemmt gemmtr ", [](double, double n, double k, double, bool) { return n * n * k; }},
    {" syr2k her2k ", [](double, double n, double k, double, bool) { return 2 * n * n * k; }},
    {" symm hemm ", [](double m, double n, double, double, bool left) { return 2 * m * n * (left ? m : n); }},
    {" trmm trsm ", [](double m, double n, double, double, bool left) { return m * n * (left ? m : n); }},
    {" getrf getrf2 getf2 ", [](double m, double n, double, double, bool) { return lu(m, n); }},
    {" gesv ", [](double, double n, double, double nrhs, bool) { return lu(n, n) + 2 * n * n * nrhs; }},
    {" potrf potrf2 potf2 pptrf pstrf sytrf hetrf trtri lauum ",
     [](double, double n, double, double, bool) { return n * n * n / 3; }},
    {" posv ppsv sysv hesv ",
     [](double, double n, double, double nrhs, bool) { return n * n * (n / 3 + 2 * nrhs); }},
    {" getrs potrs pptrs sytrs hetrs ",
     [](double, double n, double, double nrhs, bool) { return 2 * n * n * nrhs; }},
    {" trtrs ", [](double, double n, double, double nrhs, bool) { return n * n * nrhs; }},
    {" potri sytri hetri ", [](double, double n, double, double, bool) { return 2 * n * n * n / 3; }},
    {" getri sytrd hetrd ", [](double, double n, double, double, bool) { return 4 * n * n * n / 3; }},
    {" gehrd ", [](double, double n, double, double, bool) { return 10 * n * n * n / 3; }},
    {" gebrd ", [](double m, double n, double, double, bool) { return 4 * lu(m, n); }},
    {" geqrf geqr2 geqrt geqp3 gelqf gelq2 geqlf gerqf ",
     [](double m, double n, double, double, bool) { return 2 * lu(m, n); }},
    {" gels ", [](double m, double n, double, double nrhs,
                  bool) { return 2 * lu(m, n) + (4 * m * n - std::min(m, n) * std::min(m, n)) * nrhs; }},
    {" orgqr ungqr orglq unglq ",
     [](double m, double n, double k, double, bool) { return forming_q(m, n, k); }},
    {" ormqr unmqr ormlq unmlq ", [](double m, double n, double k, double,
                                     bool left) { return 2 * k * (2 * m * n - k * (left ? n : m)); }},
};
// NOLINTEND(misc-unused-parameters, readability-named-parameter)

} // namespace

FlopCount flop_count_of(std::string_view routine)
{
    if (routine.size() < 2 || routine.find_first_of("sdcz") != 0) {
        return nullptr;
    }
    routine.remove_prefix(1);
    for (const auto& [names, count] : families) {
        for (auto at = names.find(routine); at != std::string_view::npos; at = names.find(routine, at + 1)) {
            if (names[at - 1] == ' ' && names[at + routine.size()] == ' ') {
                return count;
            }
        }
    }
    return nullptr;
}

} // namespace morse::watch
