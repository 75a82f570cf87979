// The LAPACK auxiliaries that copy, set, scale and measure a matrix.
#include "problem.hpp"
#include "reflectors.hpp"
#include "routines.hpp"

#include <cmath>
#include <numeric>

namespace bench {
namespace {

/// An m by n matrix, or its lower ('L') or upper ('U') trapezoid.
Shape trapezoid(Index m, Index n, Flag part)
{
    return {m, n, part.letter == 'U' ? 0 : m, part.letter == 'L' ? 0 : n};
}

template <typename Entry>
void expect_entries(Problem& p, const Matrix* A, Entry entry)
{
    p.expect([=] {
        double worst = 0;
        A->for_each(A->shape, [&](Index i, Index j, Index /*position*/) {
            worst = std::max(worst, distance({A->after(i, j)}, {entry(i, j)}));
        });
        return worst;
    });
}

void lacpy(Problem& p)
{
    const Flag part{p.letter()};
    const Index m = p.size();
    const Index n = p.size();
    const Matrix* A = p.matrix(trapezoid(m, n, part));
    const Matrix* B = written(p.matrix(A->shape));
    p.call({part, m, n, A, B}, 0, Reuse::Freely);
    expect_entries(p, B, [=](Index i, Index j) { return A->before(i, j); });
}

void laset(Problem& p)
{
    const Flag part{p.letter()};
    const Index m = p.size();
    const Index n = p.size();
    const Matrix* A = written(p.matrix(trapezoid(m, n, part)));
    p.call({part, m, n, Complex(0), Complex(1), A}, 0, Reuse::Freely);
    expect_entries(p, A, [](Index i, Index j) { return i == j ? 1.0 : 0.0; });
}

void lascl(Problem& p)
{
    const Flag part{p.letter()};
    const Index m = p.size();
    const Index n = p.size();
    const Matrix* A = written(p.matrix(trapezoid(m, n, part)));
    const double factor = -1 - 0x1p-16;
    p.call_with_info({part, Index{0}, Index{0}, Real{1}, Real{factor}, m, n, A}, 0, Reuse::Freely);
    expect_entries(p, A, [=](Index i, Index j) { return factor * A->before(i, j); });
}

double norm_of(const Matrix& A, char norm)
{
    std::vector<double> totals(std::max(A.shape.rows, A.shape.cols));
    const auto add = [&](Index i, Index j, double magnitude) {
        double& total = totals[norm == 'I' ? i : j];
        total = norm == 'M' ? std::max(total, magnitude) : total + (norm == 'F' ? magnitude : 1) * magnitude;
    };
    A.for_each(A.shape, [&](Index i, Index j, Index /*position*/) {
        const Complex entry = A.before(i, j);
        if (i == j && A.shape.unit) {
            add(i, j, 1);
        } else {
            add(i, j, std::abs(i == j && A.shape.symmetry == Symmetry::Hermitian ? entry.real() : entry));
        }
        if (i != j && A.shape.symmetry != Symmetry::None) {
            add(j, i, std::abs(entry));
        }
    });
    return norm == 'F' ? std::sqrt(std::reduce(totals.begin(), totals.end()))
                       : *std::max_element(totals.begin(), totals.end());
}

void call_norm(Problem& p, Flag norm, std::vector<Argument> arguments, const Matrix* A)
{
    arguments.emplace_back(A);
    if (p.is_fortran()) {
        arguments.emplace_back(Bare{p.array(A->shape.rows, p.precision.real())});
    }
    p.call(arguments, 0, Reuse::Freely, Result::Real);
    p.expect([=, &p] { return distance({p.returned}, {norm_of(*A, norm.letter)}); });
}

void lange(Problem& p)
{
    const Flag norm{p.letter()};
    const Index m = p.size();
    const Index n = p.size();
    call_norm(p, norm, {norm, m, n}, p.matrix(m, n));
}

template <Symmetry Kind>
void lansy(Problem& p)
{
    const Flag norm{p.letter()};
    const Flag uplo = p.uplo();
    const Index n = p.size();
    call_norm(p, norm, {norm, uplo, n}, p.matrix(half(n, uplo, Kind)));
}

void lantr(Problem& p)
{
    const Flag norm{p.letter()};
    const Flag uplo = p.uplo();
    const Flag diag = p.diag();
    const Index n = p.size();
    call_norm(p, norm, {norm, uplo, diag, n, n}, p.matrix(triangle(n, uplo, diag)));
}

} // namespace

Family auxiliaries()
{
    return {"auxiliary",
            {
                {"lacpy", "sdcz", "mn", "GLU", lacpy},
                {"laset", "sdcz", "mn", "GLU", laset},
                {"lascl", "sdcz", "mn", "GLU", lascl},
                {"lange", "sdcz", "mn", "OIMF", lange},
                {"lansy", "sdcz", "n", "OMF,LU", lansy<Symmetry::Symmetric>},
                {"lanhe", "cz", "n", "OMF,LU", lansy<Symmetry::Hermitian>},
                {"lantr", "sdcz", "n", "OIMF,LU,NU", lantr},
                {"larfg", "sdcz", "n", "", larfg},
                {"larf", "sdcz", "mn", "LR", larf},
                {"larft", "sdcz", "nw", "FB,CR", larft},
                {"larfb", "sd", "mnw", "LR,NT,FB,CR", larfb},
                {"larfb", "cz", "mnw", "LR,NC,FB,CR", larfb},
                {"lasr", "sdcz", "mn", "LR,VTB,FB", lasr},
            }};
}

} // namespace bench
