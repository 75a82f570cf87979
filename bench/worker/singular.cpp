// Singular values, and least squares by means of them.
#include "problem.hpp"
#include "routines.hpp"

#include <limits>

namespace bench {
namespace {

/// The workspaces of a Fortran call, each at least as large as any library asks for.
void add_workspaces(Problem& p, std::vector<Argument>& arguments, Index size, Index real_size, Index integers)
{
    if (!p.is_fortran()) {
        return;
    }
    arguments.insert(arguments.end(), {Bare{p.array(size, p.precision)}, size});
    if (p.precision.is_complex() && real_size > 0) {
        arguments.emplace_back(Bare{p.array(real_size, p.precision.real())});
    }
    if (integers > 0) {
        arguments.emplace_back(p.integers(integers));
    }
}

/// Multiply-adds for the values, and for so many matrices of vectors.
double svd_work(Index m, Index n, Index sides)
{
    const Index k = std::min(m, n);
    const double factorization = product(std::max(m, n), k, k) - product(k, k, k) / 3;
    return std::min(2 * factorization, factorization + product(k, k, k) * 4 / 3) +
           static_cast<double>(sides) * product(m, n, k);
}

/// Expects that the squares of these vectors add up as those of A do.
void expect_same_norm(Problem& p, const Matrix* A, const std::vector<const Matrix*>& vectors)
{
    p.expect([=] {
        double difference = 0;
        double squares = 0;
        for (Index j = 0; j < A->shape.cols; ++j) {
            double column = 0;
            for (Index i = 0; i < A->shape.rows; ++i) {
                column += std::norm(A->before(i, j));
            }
            squares += column;
        }
        for (const Matrix* x : vectors) {
            for (Index i = 0; i < x->shape.rows; ++i) {
                difference += std::norm(x->after(i));
            }
        }
        return distance({difference}, {squares});
    });
}

void expect_values(Problem& p, const Matrix* A, const Matrix* s)
{
    expect_same_norm(p, A, {s});
    p.expect([=] {
        for (Index i = 1; i < s->shape.rows; ++i) {
            if (!(s->after(i).real() >= 0 && s->after(i).real() <= s->after(i - 1).real())) {
                return std::numeric_limits<double>::infinity();
            }
        }
        return 0.0;
    });
}

/// gesdd takes one job for both sides.
template <bool IsDivided>
void gesvd(Problem& p)
{
    const Flag jobu{p.letter()};
    const Flag jobvt = IsDivided ? jobu : Flag{p.letter()};
    const Index m = p.size();
    const Index n = p.size();
    const Index k = std::min(m, n);
    const bool has_U = jobu.letter != 'N';
    const bool has_VT = jobvt.letter != 'N';
    const Matrix* A = written(p.matrix(m, n));
    const Matrix* U = written(p.matrix(has_U ? m : 1, jobu.letter == 'A' ? m : k));
    const Matrix* VT = written(p.matrix(has_VT ? (jobvt.letter == 'A' ? n : k) : 1, n));
    const Matrix* s = written(p.array(k, p.precision.real()));
    std::vector<Argument> arguments{jobu, m, n, A, Bare{s}, U, VT};
    const Index squares = has_U || has_VT ? k * k : 0;
    const Index blocks = 200 * (m + n) + 5000;
    if (IsDivided) {
        add_workspaces(p, arguments, 4 * squares + blocks,
                       5 * squares + (squares > 0 ? 2 * m * n : 0) + 7 * k, 8 * k);
    } else {
        arguments.insert(arguments.begin() + 1, jobvt);
        add_workspaces(p, arguments, 2 * squares + blocks, 5 * k, 0);
        if (!p.is_fortran()) {
            arguments.emplace_back(Bare{p.array(k, p.precision.real())});
        }
    }
    p.call_with_info(arguments, svd_work(m, n, (has_U ? 1 : 0) + (has_VT ? 1 : 0)));
    expect_values(p, A, s);
    // Rotations leave errors that grow faster than those of a sum.
    const auto expect = [&p](const Operator& left, const Operator& right) {
        p.expect([=, &p] { return distance(left, right, p.random) / 4; });
    };
    const Operator left = View{U, true, {m, k}}.op();
    const Operator right = View{VT, true, {k, n}}.op();
    if (has_U) {
        expect(after(*U).op('C') * after(*U).op(), diagonal(nullptr, U->shape.cols));
    }
    if (has_VT) {
        expect(after(*VT).op() * after(*VT).op('C'), diagonal(nullptr, VT->shape.rows));
    }
    if (has_U && has_VT) {
        expect(left * diagonal(s, k) * right, before(*A).op());
    }
}

/// The residual of a least-squares solution is orthogonal to A's columns.
template <bool IsDivided>
void gelss(Problem& p)
{
    const Index m = p.size();
    const Index n = p.size();
    const Index nrhs = p.size();
    const Index k = std::min(m, n);
    const Matrix* A = written(p.matrix(m, n));
    const Matrix* B = written(p.matrix(std::max(m, n), nrhs));
    const Matrix* s = written(p.array(k, p.precision.real()));
    std::vector<Argument> arguments{m, n, nrhs, A, B, Bare{s}, Real{-1}, p.integers(1)};
    const Index size = (300 + nrhs) * (m + n) + (m < n ? k * k : 0) + 5000;
    add_workspaces(p, arguments, size, size, IsDivided ? 60 * k : 0);
    p.call_with_info(arguments, svd_work(m, n, IsDivided ? 0 : 1) + 2 * product(m, n, nrhs));
    expect_values(p, A, s);
    p.expect(before(*A).op('C') * before(*A).op() * View{B, true, {n, nrhs}}.op(),
             before(*A).op('C') * View{B, false, {m, nrhs}}.op());
}

void gebrd(Problem& p)
{
    const Index m = p.size();
    const Index n = p.size();
    const Index k = std::min(m, n);
    const Matrix* A = written(p.matrix(m, n));
    const Matrix* tauq = written(p.array(k, p.precision));
    const Matrix* taup = written(p.array(k, p.precision));
    const Matrix* e = written(p.array(k, p.precision.real()));
    const Matrix* d = written(p.array(k, p.precision.real()));
    e->set(k - 1, 0, 0);
    std::vector<Argument> arguments{m, n, A, Bare{d}, Bare{e}, Bare{tauq}, Bare{taup}};
    add_workspaces(p, arguments, 128 * (m + n), 0, 0);
    p.call_with_info(arguments, 2 * product(std::max(m, n), k, k) - product(k, k, k) * 2 / 3);
    expect_same_norm(p, A, {d, e});
}

} // namespace

Family singular()
{
    return {"lapack",
            {
                {"gesvd", "sdcz", "mn", "SNA,SNA", gesvd<false>},
                {"gesdd", "sdcz", "mn", "SNA", gesvd<true>},
                {"gelsd", "sdcz", "mnr", "", gelss<true>},
                {"gelss", "sdcz", "mnr", "", gelss<false>},
                {"gebrd", "sdcz", "mn", "", gebrd},
            }};
}

} // namespace bench
