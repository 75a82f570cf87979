// The catalogue of routines that can be timed. The driver learns it from the worker.
#pragma once

#include <string>
#include <vector>

namespace bench {

class Problem;
struct Flag;
struct Operator;
struct View;

/// The matrix whose Cholesky factor is in the given triangle.
Operator cholesky_product(const View& factor, Flag uplo);

struct Routine {
    std::string name;       ///< Without the precision, as "gemm".
    std::string precisions; ///< As "sdcz".
    std::string sizes;      ///< A letter for each size: m, n, k, w (a width), r (right sides), b (batch).
    std::string flags;      ///< The letters that each option takes, as "NTC,NTC".
    void (*describe)(Problem&) = nullptr;
    std::vector<std::string> symbols =
        {}; ///< One for each precision, where it is not that letter and the name.

    std::string symbol(std::size_t precision) const
    {
        return symbols.empty() ? precisions[precision] + name : symbols[precision];
    }
};

struct Family {
    std::string name;
    std::vector<Routine> routines;
};

Family level1();
Family level2();
Family level3();
Family extensions();
Family lapack();
Family orthogonal();
Family indefinite();
Family mixed_precision();
Family compact_solvers();
Family auxiliaries();
Family symmetric_eigen();
Family singular();
Family nonsymmetric_eigen();

inline std::vector<Family> catalogue()
{
    return {level1(),
            level2(),
            level3(),
            extensions(),
            lapack(),
            orthogonal(),
            indefinite(),
            mixed_precision(),
            compact_solvers(),
            auxiliaries(),
            symmetric_eigen(),
            singular(),
            nonsymmetric_eigen()};
}

} // namespace bench
