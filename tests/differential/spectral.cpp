// How to draw the arguments of the eigenvalue and singular value routines. Their vectors and reductions are
// not unique, so those are judged by residuals.
#include <algorithm>

#include "case.hpp"
#include "spectral/residuals.hpp"

namespace morse::test {
namespace {

/// An array that a judge reads. Only its gaps are compared.
class Array {
public:
    /// The last one that was added.
    Array(Case& c, int rows, int columns, bool is_matrix)
        : position_(c.arguments().size() - (is_matrix ? 2 : 1)), rows_(std::max(rows, 0)), columns_(columns),
          ld_(is_matrix ? static_cast<int>(c.last().numbers[0]) : 0), parts_(c.argument(position_).parts)
    {
        c.argument(position_).is_unique = false;
    }

    Dense in(const Results& results) const
    {
        Dense A(rows_, columns_);
        A.for_each([&](int i, int j) {
            const double* const parts = &results[position_][place(i, j)];
            A(i, j) = {parts[0], parts_ == 2 ? parts[1] : 0};
        });
        return A;
    }

    /// The first real parts.
    std::vector<double> values(const Results& results, int count = Band::all) const
    {
        std::vector<double> all(std::min(count, rows_));
        for (int i = 0; i < std::ssize(all); ++i) {
            all[i] = results[position_][place(i, 0)];
        }
        return all;
    }

    /// Replaces each element by change(i, j, element).
    void edit(Case& c, const std::function<Value(int, int, Value)>& change) const
    {
        Dense A = in(c.given());
        A.for_each([&](int i, int j) {
            const Value x = change(i, j, A(i, j));
            const double parts[] = {x.real(), x.imag()};
            std::copy_n(parts, parts_, &c.argument(position_).numbers[place(i, j)]);
        });
    }

    /// The call must leave the other triangle as it is.
    void confine_to(Case& c, char uplo) const
    {
        Dense(rows_, columns_).for_each([&](int i, int j) {
            const auto first = c.argument(position_).is_gap.begin() + place(i, j);
            std::fill_n(first, parts_, uplo == 'L' ? i < j : i > j);
        });
    }

private:
    int place(int i, int j) const { return (i + j * ld_) * parts_; }

    std::size_t position_;
    int rows_;
    int columns_;
    int ld_;
    int parts_;
};

Array matrix(Case& c, int rows, int columns)
{
    c.matrix(rows, columns, {.rows = {}, .has_real_diagonal = c.is("he")});
    return {c, rows, columns, true};
}

/// Of the routine's own type if `parts` is 0.
Array array(Case& c, int n, int parts = 1)
{
    c.array(n, parts);
    return {c, n, 1, false};
}

/// A unitary matrix that moves each row by one place, or with no step the identity.
Array shift(Case& c, int n, int step = 1)
{
    const Array Z = matrix(c, n, n);
    Z.edit(c, [=](int i, int j, Value) { return i == (j + step) % n ? 1 : 0; });
    return Z;
}

/// Inf and NaN would hang or stop the reference; tests/nonfinite/ has those. It is also slow.
int order(Case& c)
{
    c.avoid(Special::NaN);
    return c.size(c.random().one_in(12) ? 110 : 34);
}

void complex_only_work(Case& c, int n)
{
    if (c.precision().is_complex()) {
        c.work(n);
    }
}

/// With its length.
void sized_work(Case& c, int least)
{
    const int length = std::max(least, 1) + c.random().among({0, 3000});
    c.work(length);
    c.integer(length);
}

/// Those of the routines that divide and conquer, and of syevr.
void three_workspaces(Case& c, int work, int reals, int integers)
{
    sized_work(c, work);
    if (c.precision().is_complex()) {
        sized_work(c, reals);
    }
    sized_work(c, integers);
}

Dense hermitian(const Dense& A, char uplo)
{
    return with_real_diagonal(mirrored('C', block(A, 0, 0, A.rows(), A.rows(), triangle(uplo))));
}

/// d on the diagonal, and e on each of the others that `band` has.
Dense banded(int rows, int columns, Band band, const Dense& d, const Dense& e)
{
    Dense B(rows, columns, band);
    B.for_each([&](int i, int j) {
        B(i, j) = std::max(i, j) >= d.rows() ? 0 : (i == j ? d(i) : e(std::min(i, j)));
    });
    return B;
}

Dense identity(int n)
{
    return with_unit_diagonal(Dense(n, n));
}

Dense first_columns(const Dense& A, int count)
{
    return block(A, 0, 0, A.rows(), count);
}

Dense similar(const Dense& Q, const Dense& A)
{
    return product(product(Q, A), op('C', Q));
}

/// The product of I - tau(j) v v^H, where v is column j of V from an implied 1 in row j + `offset` on.
Dense reflections(const Dense& V, const Dense& tau, int offset)
{
    Dense Q = identity(V.rows());
    for (int j = 0; j < std::min(tau.rows(), V.rows() - offset); ++j) {
        Dense v(V.rows(), 1);
        v.for_each([&](int i, int) { v(i) = i > j + offset ? V(i, j) : (i == j + offset ? 1 : 0); });
        Q = multiply_add(-tau(j), product(Q, v), op('C', v), 1, Q);
    }
    return Q;
}

Dense reversed(const Dense& A)
{
    Dense B(A.rows(), A.columns());
    B.for_each([&](int i, int j) { B(i, j) = A(A.rows() - 1 - i, A.columns() - 1 - j); });
    return B;
}

/// |X - Y| in the units of a residual.
double distance(Precision p, const Dense& X, const Dense& Y)
{
    return spectral_residual(p, X, identity(X.columns()), Y, std::vector<double>(X.columns(), 1));
}

void compare_values(Case& c, const Array& w)
{
    c.judge("the values", [w](const Calls& calls) {
        return largest_difference(calls.precision, w.values(calls.theirs), w.values(calls.ours));
    });
}

/// find(calls) gives a matrix, and our orthonormal Q and S for which it is Q S Q^H.
void expect_similarity(Case& c, const std::function<std::array<Dense, 3>(const Calls&)>& find)
{
    c.judge("the similarity", [find](const Calls& calls) {
        const auto [A, Q, S] = find(calls);
        return similarity_residual(calls.precision, A, Q, S) + orthogonality_loss(calls.precision, Q);
    });
}

Dense diagonal(const Dense& w, int count)
{
    return banded(count, count, {0, 0}, w, w);
}

void syev(Case& c)
{
    const bool has_vectors = c.letter("NV") == 'V';
    const char uplo = c.uplo();
    const int n = order(c);
    const Array a = matrix(c, n, n);
    const Array w = array(c, n);
    if (c.is("evd")) {
        const int squares = has_vectors ? 2 * n * n + 4 * n : 0;
        three_workspaces(c, squares + 2 * n + 1, squares + n + 1, 3 + 5 * n);
    } else {
        sized_work(c, (c.precision().is_complex() ? 2 : 3) * n - 1);
        complex_only_work(c, 3 * n);
    }
    c.info();
    compare_values(c, w);
    if (!has_vectors) {
        a.confine_to(c, uplo);
        return;
    }
    expect_similarity(c, [=](const Calls& calls) {
        return std::array{hermitian(a.in(calls.given), uplo), a.in(calls.ours),
                          diagonal(w.in(calls.ours), n)};
    });
}

void syevr(Case& c)
{
    const bool has_vectors = c.letter("NV") == 'V';
    c.letter("AVI");
    const char uplo = c.uplo();
    const int n = order(c);
    const Array a = matrix(c, n, n);
    a.confine_to(c, uplo);
    // No eigenvalue is near these ends.
    const double low = c.random().among({-5, 0, 5});
    c.scalar(low * c.scale(), 1);
    c.scalar((low + c.random().among({5, 10})) * c.scale(), 1);
    c.between(std::min(c.between(1, std::max(n, 1)), n), n);
    c.scalar(0, 1);
    const std::size_t m = c.arguments().size();
    c.integers({-1});
    const Array w = array(c, n);
    const Array z = matrix(c, n, n);
    const int least = c.precision().is_complex() ? 2 * n : (c.is("evr") ? 26 : 8) * n;
    if (c.is("evr")) {
        c.work(2 * n);
        three_workspaces(c, least, 24 * n, 10 * n);
    } else {
        sized_work(c, least);
        complex_only_work(c, 7 * n);
        c.work(5 * n);
        c.work(n);
    }
    c.info();
    const auto count = [m](const Calls& calls) { return static_cast<int>(calls.ours[m][0]); };
    c.judge("the values", [=](const Calls& calls) {
        // The residual of all the vectors proves the values, and the reference's MRRR is less accurate.
        if (has_vectors && count(calls) == n) {
            return std::ranges::is_sorted(w.values(calls.ours)) ? 0 : infinity;
        }
        return largest_difference(calls.precision, w.values(calls.theirs, count(calls)),
                                  w.values(calls.ours, count(calls))) /
               std::sqrt(1 + n / (1.0 + count(calls)));
    });
    if (has_vectors) {
        expect_similarity(c, [=](const Calls& calls) {
            return std::array{hermitian(a.in(calls.given), uplo),
                              first_columns(z.in(calls.ours), count(calls)),
                              diagonal(w.in(calls.ours), count(calls))};
        });
    }
}

void sytrd(Case& c)
{
    const char uplo = c.uplo();
    const int n = order(c);
    const Array a = matrix(c, n, n);
    a.confine_to(c, uplo);
    const Array d = array(c, n);
    const Array e = array(c, n - 1);
    const Array tau = array(c, n - 1, 0);
    sized_work(c, 1);
    c.info();
    expect_similarity(c, [=](const Calls& calls) {
        const auto as_lower = [=](const Dense& A) { return uplo == 'L' ? A : reversed(A); };
        return std::array{hermitian(a.in(calls.given), uplo),
                          as_lower(reflections(as_lower(a.in(calls.ours)), as_lower(tau.in(calls.ours)), 1)),
                          banded(n, n, {1, 1}, d.in(calls.ours), e.in(calls.ours))};
    });
}

void orgtr(Case& c)
{
    c.uplo();
    const int n = c.size(110);
    c.matrix(n, n);
    c.array(n - 1);
    sized_work(c, n - 1);
    c.info();
}

void ormtr(Case& c)
{
    const bool is_left = c.side() == 'L';
    c.uplo();
    c.trans(c.precision().is_complex() ? "NC" : "NT");
    const int m = c.size(110);
    const int n = c.size(110);
    c.matrix(is_left ? m : n, is_left ? m : n);
    c.array((is_left ? m : n) - 1);
    c.matrix(m, n);
    sized_work(c, is_left ? n : m);
    c.info();
}

void sygst(Case& c)
{
    c.between(1, 3);
    c.uplo();
    const int n = c.size(110);
    c.matrix(n, n, {.rows = {}, .has_real_diagonal = true});
    c.matrix(n, n, {.rows = {}, .is_positive = true});
    c.info();
}

void tridiagonal(Case& c)
{
    const char job = c.is("sterf") ? 'N' : c.letter("NIV");
    const int n = order(c);
    const Array d = array(c, n);
    const Array e = array(c, n - 1);
    compare_values(c, d);
    if (c.is("sterf")) {
        c.info();
        return;
    }
    const Array z = shift(c, n);
    const int ample = 4 * n * n + 50 * n + 6;
    c.is("stedc") ? three_workspaces(c, ample, ample, ample) : c.work(2 * n);
    c.info();
    if (job != 'N') {
        expect_similarity(c, [=](const Calls& calls) {
            const Dense T = banded(n, n, {1, 1}, d.in(calls.given), e.in(calls.given));
            return std::array{similar(job == 'V' ? z.in(calls.given) : identity(n), T), z.in(calls.ours),
                              diagonal(d.in(calls.ours), n)};
        });
    }
}

/// The columns of U, and of V, if they are wanted.
using Vectors = std::function<Dense(const Calls&)>;

/// The vectors of either side are eigenvectors of A A^H or A^H A, and those of both belong together.
void expect_singular_vectors(Case& c, const Vectors& given, const Array& s, const Vectors& left,
                             const Vectors& right)
{
    compare_values(c, s);
    c.judge("the singular vectors", [=](const Calls& calls) {
        const Precision p = calls.precision;
        const std::vector<double> values = s.values(calls.ours);
        const auto k = static_cast<int>(values.size());
        if (k == 0 || (!left && !right)) {
            return 0.0;
        }
        const Dense A = left ? given(calls) : op('C', given(calls));
        const Dense U = (left ? left : right)(calls);
        if (left && right) {
            const Dense V = right(calls);
            return spectral_residual(p, A, first_columns(V, k), first_columns(U, k), values) +
                   std::max(orthogonality_loss(p, U), orthogonality_loss(p, V));
        }
        const Dense B = scaled(1 / std::max(values[0], p.smallest_normal()), A);
        const Dense S = scaled(1 / std::max(values[0], p.smallest_normal()), diagonal(s.in(calls.ours), k));
        return similarity_residual(p, product(B, op('C', B)), first_columns(U, k), product(S, S)) / 2 +
               orthogonality_loss(p, U);
    });
}

void gesvd(Case& c)
{
    char jobu = c.letter("ASON");
    char jobvt = c.is("sdd") ? jobu : c.letter(jobu == 'O' ? "ASN" : "ASON");
    const int m = order(c);
    const int n = order(c);
    const int k = std::min(m, n);
    if (jobu == 'O' && jobvt == 'O') {
        (m < n ? jobu : jobvt) = 'S';
    }
    const Array a = matrix(c, m, n);
    const Array s = array(c, k);
    const auto count = [k](char job, int all) { return job == 'A' ? all : (job == 'S' ? k : 0); };
    const Array u = matrix(c, m, count(jobu, m));
    const Array vt = matrix(c, count(jobvt, n), n);
    if (c.is("sdd")) {
        sized_work(c, 5 * k * k + 7 * k + m + n);
        complex_only_work(c, 3 * k * k + 4 * k + m * n);
        c.work(8 * k);
    } else {
        sized_work(c, std::max(3 * k + std::max(m, n), 5 * k));
        complex_only_work(c, 5 * k);
    }
    c.info();
    const Vectors left = [=](const Calls& calls) {
        return jobu == 'O' ? first_columns(a.in(calls.ours), k) : u.in(calls.ours);
    };
    const Vectors right = [=](const Calls& calls) {
        return jobvt == 'O' ? first_columns(op('C', a.in(calls.ours)), k) : op('C', vt.in(calls.ours));
    };
    expect_singular_vectors(
        c, [=](const Calls& calls) { return a.in(calls.given); }, s, jobu != 'N' ? left : nullptr,
        jobvt != 'N' ? right : nullptr);
}

void least_squares(Case& c)
{
    const int m = order(c);
    const int n = order(c);
    // The reference refuses none.
    const int nrhs = c.between(1, c.random().among({3, 3, 3, 40, 140}));
    if (m < n) {
        // The rank would not be clear.
        c.avoid(Special::Singular);
    }
    matrix(c, m, n);
    const Array b = matrix(c, std::max(m, n), nrhs);
    const Array s = array(c, std::min(m, n));
    c.scalar(1e-3, 1);
    c.integers({-1});
    const int ample = (150 + nrhs) * (m + n) + 80 * nrhs + 700;
    sized_work(c, ample);
    complex_only_work(c, ample);
    if (c.is("lsd")) {
        c.work(40 * std::min(m, n));
    }
    c.info();
    compare_values(c, s);
    c.judge("the solution", [=, scale = c.scale()](const Calls& calls) {
        const auto solution = [&](const Results& results) {
            return scaled(scale, block(b.in(results), 0, 0, n, nrhs));
        };
        const double error =
            frobenius_norm(multiply_add(1, identity(n), solution(calls.ours), -1, solution(calls.theirs)));
        return error /
               (calls.precision.epsilon() * std::sqrt(m + n + 1) * (1 + frobenius_norm(b.in(calls.given))));
    });
}

void gebrd(Case& c)
{
    const int m = order(c);
    const int n = order(c);
    const int k = std::min(m, n);
    const Array a = matrix(c, m, n);
    const Array d = array(c, k);
    const Array e = array(c, k - 1);
    const Array tauq = array(c, k, 0);
    const Array taup = array(c, k, 0);
    sized_work(c, std::max(m, n));
    c.info();
    c.judge("the reduction", [=](const Calls& calls) {
        const Dense Q = reflections(a.in(calls.ours), tauq.in(calls.ours), m < n ? 1 : 0);
        const Dense P = reflections(op('C', a.in(calls.ours)), taup.in(calls.ours), m < n ? 0 : 1);
        const Dense B = banded(m, n, triangle(m < n ? 'L' : 'U', 1), d.in(calls.ours), e.in(calls.ours));
        return distance(calls.precision, a.in(calls.given), product(product(Q, B), op('C', P)));
    });
}

/// bdsqr multiplies unitary matrices, and its C starts as the adjoint of its U.
void bidiagonal(Case& c)
{
    const char uplo = c.uplo();
    const bool is_divided = c.is("sdc");
    const bool has_all = is_divided && c.letter("NI") == 'I';
    const int n = order(c);
    const auto is_wanted = [&] { return is_divided ? has_all : c.integer(c.random().among({0, n})) > 0; };
    const bool has_right = is_wanted();
    const bool has_left = is_wanted();
    const bool has_c = !is_divided && c.integer(has_left ? c.random().among({0, n}) : 0) > 0;
    const Array d = array(c, n);
    const Array e = array(c, n - 1);
    const int step = is_divided ? 0 : 1;
    const Array first = shift(c, n, step);
    const Array second = shift(c, n, step);
    const Array u = is_divided ? first : second;
    const Array vt = is_divided ? second : first;
    if (is_divided) {
        for (const int size : {1, 1, 3 * n * n + 4 * n, 8 * n}) {
            c.work(size);
        }
    } else {
        const Array C = shift(c, n, n - 1);
        c.work(4 * n);
        c.judge("C", [=](const Calls& calls) {
            return has_c ? distance(calls.precision, op('C', u.in(calls.ours)), C.in(calls.ours)) : 0;
        });
    }
    c.info();
    const Vectors given = [=](const Calls& calls) {
        const Dense B = banded(n, n, triangle(uplo, 1), d.in(calls.given), e.in(calls.given));
        return product(product(u.in(calls.given), B), vt.in(calls.given));
    };
    const Vectors left = [=](const Calls& calls) { return u.in(calls.ours); };
    const Vectors right = [=](const Calls& calls) { return op('C', vt.in(calls.ours)); };
    expect_singular_vectors(c, given, d, has_left ? left : nullptr, has_right ? right : nullptr);
}

void gebal(Case& c)
{
    c.letter("NPSB");
    const int n = order(c);
    const std::size_t position = c.arguments().size();
    matrix(c, n, n).edit(c, [](int i, int j, Value x) { return x * std::ldexp(1, 3 * (i % 4 - j % 4)); });
    c.argument(position).is_unique = true;
    c.integers({-1});
    c.integers({-1});
    c.array(n, 1);
    c.info();
}

/// `ilo` and `ihi`, and a matrix that is triangular outside those, with at most so many subdiagonals.
Array active_matrix(Case& c, int n, int below)
{
    const int low = c.between(1, 1 + n / 4);
    const int high = c.between(n - n / 4, n);
    const Array a = matrix(c, n, n);
    a.edit(c, [=](int i, int j, Value x) {
        return i > j + below || (i > j && (j + 1 < low || i >= high)) ? 0 : x;
    });
    return a;
}

void gehrd(Case& c)
{
    const int n = order(c);
    const Array a = active_matrix(c, n, n);
    const Array tau = array(c, n - 1, 0);
    sized_work(c, n);
    c.info();
    expect_similarity(c, [=](const Calls& calls) {
        const Dense H = a.in(calls.ours);
        return std::array{a.in(calls.given), reflections(H, tau.in(calls.ours), 1),
                          block(H, 0, 0, n, n, {1, Band::all})};
    });
}

void orghr(Case& c)
{
    const int n = c.size(110);
    c.between(std::min(c.between(1, std::max(n, 1)), n), n);
    c.matrix(n, n);
    c.array(n - 1);
    sized_work(c, n);
    c.info();
}

/// One complex array, or two real ones. Returns what reads ours as a block diagonal matrix.
Vectors eigenvalues(Case& c, int n)
{
    const Array re = array(c, n, 0);
    const Array im = c.precision().is_complex() ? re : array(c, n);
    const auto blocks = [=, is_real = !c.precision().is_complex()](const Results& results) {
        Dense D = block(diagonal(re.in(results), n), 0, 0, n, n, {1, 1});
        const std::vector<double> parts = im.values(results, is_real ? n : 0);
        for (int i = 0; i + 1 < std::ssize(parts); ++i) {
            D(i, i + 1) = std::max(parts[i], 0.0);
            D(i + 1, i) = std::min(parts[i + 1], 0.0);
        }
        return D;
    };
    // Their order is free, and close ones are ill-conditioned. The sums of their powers are neither.
    c.judge("the eigenvalues", [=, scale = c.scale()](const Calls& calls) {
        const std::array both{scaled(0.5 / scale, blocks(calls.ours)),
                              scaled(0.5 / scale, blocks(calls.theirs))};
        std::array powers = both;
        double error = 0;
        for (int power = 1; power <= 4; ++power) {
            Value sum = 0;
            for (int i = 0; i < n; ++i) {
                sum += powers[0](i, i) - powers[1](i, i);
            }
            error += std::abs(sum) / power;
            powers = {product(both[0], powers[0]), product(both[1], powers[1])};
        }
        return error / (4 * (n + 1) * calls.precision.epsilon());
    });
    return [=](const Calls& calls) { return blocks(calls.ours); };
}

void hseqr(Case& c)
{
    const bool has_form = c.letter("ES") == 'S';
    const char job = c.letter("NIV");
    const int n = order(c);
    const Array h = active_matrix(c, n, 1);
    eigenvalues(c, n);
    const Array z = shift(c, n, job == 'V' ? 0 : 1);
    sized_work(c, n);
    c.info();
    if (has_form && job != 'N') {
        expect_similarity(c, [=](const Calls& calls) {
            const Band band{calls.precision.is_complex() ? 0 : 1, Band::all};
            return std::array{h.in(calls.given), z.in(calls.ours), block(h.in(calls.ours), 0, 0, n, n, band)};
        });
    }
}

/// Normalized vectors have lengths from 1 / sqrt(2) to sqrt(n).
void expect_eigenvectors(Case& c, const Vectors& given, const Vectors& values, char trans, const Array& v)
{
    c.judge(trans == 'N' ? "the right vectors" : "the left vectors", [=](const Calls& calls) {
        const Dense V = v.in(calls.ours);
        const double length = V.rows() > 0 ? frobenius_norm(V) / std::sqrt(V.rows()) : 1;
        return length < 0.7 ? infinity
                            : similarity_residual(calls.precision, op(trans, given(calls)), V,
                                                  op(trans, values(calls))) /
                                  length;
    });
}

void geev(Case& c)
{
    const bool has_left = c.letter("NV") == 'V';
    const bool has_right = c.letter("NV") == 'V';
    const int n = order(c);
    const Array a = matrix(c, n, n);
    const Vectors values = eigenvalues(c, n);
    for (const char trans : {'C', 'N'}) {
        const Array v = matrix(c, n, n);
        if (trans == 'C' ? has_left : has_right) {
            expect_eigenvectors(
                c, [=](const Calls& calls) { return a.in(calls.given); }, values, trans, v);
        }
    }
    sized_work(c, 4 * n);
    complex_only_work(c, 2 * n);
    c.info();
}

void trevc3(Case& c)
{
    const char side = c.letter("LRB");
    const bool transforms = c.letter("AB") == 'B';
    c.work(1);
    const int n = order(c);
    // In a real matrix, a pair starts in every third column.
    const auto starts_pair = [=, is_real = !c.precision().is_complex()](int j) {
        return is_real && j % 3 == 1 && j + 1 < n;
    };
    const auto form = [=, scale = c.scale()](int i, int j, Value x) -> Value {
        const int first = starts_pair(j - 1) ? j - 1 : j;
        if (starts_pair(first) && i >= first && i <= first + 1) {
            return scale * (i == j ? 1.0 / first : (i < j ? 0.5 : -0.5));
        }
        return i <= j ? x : 0;
    };
    const Array t = matrix(c, n, n);
    t.edit(c, form);
    const Vectors values = [=](const Calls& calls) {
        Dense D = block(t.in(calls.given), 0, 0, n, n, {1, 1});
        D.for_each([&](int i, int j) { D(i, j) = i == j || starts_pair(std::min(i, j)) ? D(i, j) : 0; });
        return D;
    };
    for (const char trans : {'C', 'N'}) {
        const Array v = shift(c, n, transforms ? 1 : 0);
        if (side != (trans == 'C' ? 'R' : 'L')) {
            expect_eigenvectors(
                c, [=](const Calls& calls) { return similar(v.in(calls.given), t.in(calls.given)); }, values,
                trans, v);
        }
    }
    c.integer(n);
    c.integers({-1});
    sized_work(c, 3 * n);
    if (c.precision().is_complex()) {
        sized_work(c, n);
    }
    c.info();
}

} // namespace

std::vector<Family> spectral_families()
{
    constexpr Spread loose = Spread::Loose;
    return {
        {"?syev ?syevd ?heev ?heevd", "sdcz", syev, loose, true},
        {"?syevr ?syevx ?heevr ?heevx", "sdcz", syevr, loose},
        {"?sytrd ?hetrd", "sdcz", sytrd, loose, true},
        {"?orgtr ?ungtr", "sdcz", orgtr, loose},
        {"?ormtr ?unmtr", "sdcz", ormtr, loose},
        {"?sygst ?hegst", "sdcz", sygst, loose},
        {"?sterf ?steqr ?stedc", "sdcz", tridiagonal, loose},
        {"?gesvd ?gesdd", "sdcz", gesvd, loose, true},
        {"?gelss ?gelsd", "sdcz", least_squares, loose, true},
        {"?gebrd", "sdcz", gebrd, loose, true},
        {"?bdsqr ?bdsdc", "sdcz", bidiagonal, loose},
        {"?gebal", "sdcz", gebal, loose, true},
        {"?gehrd", "sdcz", gehrd, loose, true},
        {"?orghr ?unghr", "sdcz", orghr, loose},
        {"?hseqr", "sdcz", hseqr, loose, true},
        {"?geev", "sdcz", geev, loose, true},
        {"?trevc3", "sdcz", trevc3, loose, true},
    };
}

} // namespace morse::test
