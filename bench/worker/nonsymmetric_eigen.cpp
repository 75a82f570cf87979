// Eigenvalues of general matrices.
#include "problem.hpp"
#include "routines.hpp"

namespace bench {
namespace {

/// One complex array, or two real ones.
struct Eigenvalues {
    Eigenvalues(Problem& p, Index n)
        : re(written(p.array(n, p.precision))),
          im(p.precision.is_complex() ? nullptr : written(p.array(n, p.precision)))
    {
    }

    Complex operator[](Index i) const { return re->after(i) + Complex(0, pair_part(i)); }
    double pair_part(Index i) const { return im == nullptr ? 0 : im->after(i).real(); }

    void add_to(std::vector<Argument>& arguments) const
    {
        arguments.emplace_back(Bare{re});
        if (im != nullptr) {
            arguments.emplace_back(Bare{im});
        }
    }

    /// Their diagonal matrix or its adjoint, with a real block for each pair.
    Operator matrix(bool is_adjoint) const
    {
        return {re->shape.rows, [*this, is_adjoint](const Probe& x) {
                    Probe y = x;
                    for (Index i = 0; i < re->shape.rows; ++i) {
                        const double part = pair_part(i);
                        y[i] = times(is_adjoint ? std::conj(re->after(i)) : re->after(i), x[i]) +
                               times(is_adjoint ? -part : part,
                                     x.at(i + (part > 0 ? 1 : 0) - (part < 0 ? 1 : 0)));
                    }
                    return y;
                }};
    }

    const Matrix* re;
    const Matrix* im;
};

/// The sums of the eigenvalues and of their squares are the traces of A and of its square.
void expect_traces(Problem& p, const Matrix* A, const Eigenvalues& w)
{
    p.expect([=] {
        const Index n = A->shape.rows;
        Sum sums[2] = {};
        Sum traces[2] = {};
        for (Index i = 0; i < n; ++i) {
            // Their errors need not cancel.
            sums[0] = sums[0] + Sum{w[i], std::norm(w[i]) * static_cast<double>(n)};
            sums[1] = sums[1] + Sum{w[i] * w[i], std::norm(w[i] * w[i]) * static_cast<double>(4 * n)};
            traces[0] = traces[0] + Sum{A->before(i, i)};
            for (Index j = 0; j < n; ++j) {
                traces[1] = traces[1] + Sum{A->before(i, j) * A->before(j, i)};
            }
        }
        return std::max(distance(sums[0], traces[0]), distance(sums[1], traces[1]));
    });
}

void add_workspaces(Problem& p, std::vector<Argument>& arguments, Index n)
{
    if (p.is_fortran()) {
        const Index size = 300 * n + 5000;
        arguments.insert(arguments.end(), {Bare{p.array(size, p.precision)}, size});
        if (p.precision.is_complex()) {
            arguments.emplace_back(Bare{p.array(2 * n, p.precision.real())});
        }
    }
}

/// A V = V S, or the same for the adjoint of A.
void expect_similar(Problem& p, const Matrix* A, char trans, const Matrix* V, const Operator& S)
{
    constexpr double slack = 8;
    p.expect([=, &p] {
        return distance(before(*A).op(trans) * after(*V).op(), after(*V).op() * S, p.random) / slack;
    });
}

void geev(Problem& p)
{
    const Flag left{p.letter()};
    const Flag right{p.letter()};
    const Index n = p.size();
    const Matrix* A = written(p.matrix(n, n));
    const auto vectors = [&](Flag job) { return job.letter == 'V' ? written(p.matrix(n, n)) : A; };
    const Matrix* U = vectors(left);
    const Matrix* V = vectors(right);
    const Eigenvalues w(p, n);
    std::vector<Argument> arguments{left, right, n, A};
    w.add_to(arguments);
    arguments.insert(arguments.end(), {U, V});
    add_workspaces(p, arguments, n);
    p.call_with_info(arguments, product(n, n, n) * (U == A && V == A ? 5 : 13));
    expect_traces(p, A, w);
    if (U != A) {
        expect_similar(p, A, 'C', U, w.matrix(true));
    }
    if (V != A) {
        expect_similar(p, A, 'N', V, w.matrix(false));
    }
}

void gees(Problem& p)
{
    const Flag job{p.letter()};
    const Index n = p.size();
    const Matrix* A = written(p.matrix(n, n));
    const Matrix* Z = job.letter == 'V' ? written(p.matrix(n, n)) : A;
    const Eigenvalues w(p, n);
    const void* const unused = nullptr;
    std::vector<Argument> arguments{job, Flag{'N'}, unused, n, A, p.integers(1)};
    w.add_to(arguments);
    arguments.emplace_back(Z);
    add_workspaces(p, arguments, n);
    if (p.is_fortran()) {
        arguments.emplace_back(unused);
    }
    p.call_with_info(arguments, product(n, n, n) * (Z == A ? 7 : 12));
    expect_traces(p, A, w);
    if (Z != A) {
        expect_similar(p, A, 'N', Z, View{A, true, {n, n, 1}}.op());
    }
}

} // namespace

Family nonsymmetric_eigen()
{
    return {"lapack", {{"geev", "sdcz", "n", "NV,VN", geev}, {"gees", "sdcz", "n", "VN", gees}}};
}

} // namespace bench
