// Eigenvalues of symmetric and Hermitian matrices.
#include "problem.hpp"
#include "routines.hpp"

#include <limits>

namespace bench {
namespace {

enum class Driver : unsigned char { Qr, Divide, Expert, Relative };

/// The workspaces of a Fortran call, each at least as large as any library asks for.
void add_workspaces(Problem& p, std::vector<Argument>& arguments, Index n, Driver driver, bool has_vectors)
{
    if (!p.is_fortran()) {
        return;
    }
    const bool has_sizes = driver == Driver::Divide || driver == Driver::Relative;
    const Index size = (driver == Driver::Divide && has_vectors ? 2 * n * n : 0) + 300 * n + 5000;
    const auto add = [&](Argument array, Index count, bool has_size) {
        arguments.push_back(array);
        if (has_size) {
            arguments.emplace_back(count);
        }
    };
    add(Bare{p.array(size, p.precision)}, size, true);
    if (p.precision.is_complex()) {
        add(Bare{p.array(size, p.precision.real())}, size, has_sizes);
    }
    if (driver != Driver::Qr) {
        add(p.integers(10 * n + 3), 10 * n + 3, has_sizes);
    }
}

Sum sum_of_powers(const Matrix& w, int power)
{
    Sum sum{};
    for (Index i = 0; i < w.shape.rows; ++i) {
        sum = sum + Sum{std::pow(w.after(i).real(), power)};
    }
    return sum;
}

/// u^H A u for a Hermitian A, or with no u the sum of its squares.
Sum quadratic_form(const Matrix& A, const Matrix* u)
{
    Sum sum{};
    A.for_each(A.shape, [&](Index i, Index j, Index /*position*/) {
        const Complex a = i == j ? A.before(i, j).real() : A.before(i, j);
        const Complex weight = u != nullptr ? std::conj(u->before(i)) * u->before(j) : std::conj(a);
        sum.value += (i == j ? 1 : 2) * (weight * a).real();
    });
    return {sum.value};
}

Sum trace(const Matrix& A)
{
    Sum sum{};
    for (Index i = 0; i < A.shape.rows; ++i) {
        sum = sum + Sum{A.before(i, i).real()};
    }
    return sum;
}

/// The distance of a sum of eigenvalues from what it should be. Their errors need not cancel.
double distance_of_sum(const Matrix& w, int power, const Sum& expected)
{
    Sum sum = sum_of_powers(w, power);
    sum.squares *= static_cast<double>(w.shape.rows);
    return distance(sum, expected);
}

void expect_rising(Problem& p, const Matrix* w, Index count)
{
    p.expect([=] {
        for (Index i = 1; i < count; ++i) {
            if (!(w->after(i - 1).real() <= w->after(i).real())) {
                return std::numeric_limits<double>::infinity();
            }
        }
        return 0.0;
    });
}

void expect_spectrum(Problem& p, const Matrix* A, const Matrix* w)
{
    p.expect([=] { return distance_of_sum(*w, 1, trace(*A)); });
    p.expect([=] { return distance_of_sum(*w, 2, quadratic_form(*A, nullptr)); });
}

/// A Z = B Z diag(w) and Z^H B Z = I, for the first `count` columns of `vectors`. The method of relatively
/// robust representations needs `slack`.
void expect_vectors(Problem& p, const Operator& A, const Operator& B, const Matrix* vectors, const Matrix* w,
                    Index count, double slack = 4)
{
    const View Z{vectors, true, {vectors->shape.rows, count}};
    p.expect([=, &p] { return distance(A * Z.op(), B * Z.op() * diagonal(w, count), p.random) / slack; });
    p.expect(
        [=, &p] { return distance(Z.op('C') * B * Z.op(), diagonal(nullptr, count), p.random) / slack; });
}

double eigen_work(Index n, Index vectors)
{
    return product(n, n, n) * 2 / 3 + product(n, n, vectors);
}

template <Driver Kind>
void syev(Problem& p)
{
    const Flag job{p.letter()};
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const bool has_vectors = job.letter == 'V';
    const Matrix* A = written(p.matrix(half(n, uplo, Symmetry::Hermitian)));
    const Matrix* w = written(p.array(n, p.precision.real()));
    std::vector<Argument> arguments{job, uplo, n, A, Bare{w}};
    add_workspaces(p, arguments, n, Kind, has_vectors);
    p.call_with_info(arguments, eigen_work(n, has_vectors ? n : 0));
    expect_rising(p, w, n);
    expect_spectrum(p, A, w);
    if (has_vectors) {
        expect_vectors(p, before(*A).op(), diagonal(nullptr, n), A, w, n);
    }
}

/// How far `count` values are from those that the library's syev finds, from number `first` on.
double distance_from_syev(Problem& p, const Matrix& A, const Matrix& w, Index first, Index count)
{
    const auto n = static_cast<int>(A.shape.rows);
    const auto ld = static_cast<int>(A.ld);
    const int size = 100 * n;
    std::vector<std::byte> a(A.original, A.original + A.bytes);
    std::vector<std::byte> all(8 * A.shape.rows);
    std::vector<Complex> work(size + 3 * n);
    int info = 0;
    const bool is_complex = p.precision.is_complex();
    const char uplo = (A.shape.above == 0) != A.row_major ? 'L' : 'U';
    // The real routine takes the first of these last two addresses for `info`.
    reinterpret_cast<void (*)(...)>(p.find(p.precision.letter + std::string(is_complex ? "heev_" : "syev_")))(
        "N", &uplo, &n, a.data(), &ld, all.data(), work.data(), &size, &work[size],
        is_complex ? reinterpret_cast<std::intptr_t>(&info) : 1, 1L, 1L);
    double worst = 0;
    for (Index i = 0; i < count; ++i) {
        const Sum expected{p.precision.real().load(all.data(), first + i), static_cast<double>(n)};
        worst = std::max(worst, distance({w.after(i)}, expected));
    }
    return worst;
}

/// Range 'I' asks for the largest tenth of the spectrum.
template <Driver Kind>
void syevr(Problem& p)
{
    const Flag job{p.letter()};
    const Flag range{p.letter()};
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const bool has_vectors = job.letter == 'V';
    const Index count = range.letter == 'A' ? n : (n + 9) / 10;
    const Matrix* A = written(p.matrix(half(n, uplo, Symmetry::Hermitian)));
    const Matrix* Z = written(p.matrix(n, has_vectors || p.is_row_major() ? count : 1));
    const Matrix* w = written(p.array(n, p.precision.real()));
    const int* found = p.integers(1);
    std::vector<Argument> arguments{job,           range, uplo,    n,     A,       Real{0}, Real{0},
                                    n - count + 1, n,     Real{0}, found, Bare{w}, Z};
    if (Kind == Driver::Relative) {
        arguments.emplace_back(p.integers(2 * n));
    }
    add_workspaces(p, arguments, n, Kind, has_vectors);
    if (Kind == Driver::Expert) {
        arguments.emplace_back(p.integers(n));
    }
    p.call_with_info(arguments, eigen_work(n, has_vectors ? count : 0));
    p.expect([=] { return distance({Complex(*found)}, {static_cast<double>(count)}); });
    expect_rising(p, w, count);
    if (has_vectors) {
        expect_vectors(p, before(*A).op(), diagonal(nullptr, n), Z, w, count, 100);
    } else if (count == n) {
        expect_spectrum(p, A, w);
    } else {
        p.expect([=, &p] { return distance_from_syev(p, *A, *w, n - count, count); });
    }
}

/// B = I + u u^H is dense, and its inverse is known.
template <Driver Kind>
void sygv(Problem& p)
{
    const Flag job{p.letter()};
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const bool has_vectors = job.letter == 'V';
    const Matrix* A = written(p.matrix(half(n, uplo, Symmetry::Hermitian)));
    const Matrix* B = written(p.matrix(half(n, uplo, Symmetry::Hermitian)));
    const Matrix* u = p.array(n, p.precision);
    u->fill(p.random, 1 / std::sqrt(static_cast<double>(n)));
    B->for_each(B->shape, [&](Index i, Index j, Index /*position*/) {
        B->set(i, j, i == j ? 1 + std::norm(u->before(i)) : u->before(i) * std::conj(u->before(j)));
    });
    const Matrix* w = written(p.array(n, p.precision.real()));
    std::vector<Argument> arguments{Index{1}, job, uplo, n, A, B, Bare{w}};
    add_workspaces(p, arguments, n, Kind, has_vectors);
    p.call_with_info(arguments, eigen_work(n, has_vectors ? 3 * n / 2 : 0) + product(n, n, n) * 2 / 3);
    expect_rising(p, w, n);
    p.expect([=] {
        double squares = 1;
        for (Index i = 0; i < n; ++i) {
            squares += std::norm(u->before(i));
        }
        return distance_of_sum(*w, 1, trace(*A) + times(-1 / squares, quadratic_form(*A, u)));
    });
    if (has_vectors) {
        expect_vectors(p, before(*A).op(), before(*B).op(), A, w, n);
    }
}

void sytrd(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Matrix* A = written(p.matrix(half(n, uplo, Symmetry::Hermitian)));
    const Matrix* tau = written(p.array(n, p.precision));
    const Matrix* e = written(p.array(n, p.precision.real()));
    const Matrix* d = written(p.array(n, p.precision.real()));
    e->set(n - 1, 0, 0);
    std::vector<Argument> arguments{uplo, n, A, Bare{d}, Bare{e}, Bare{tau}};
    if (p.is_fortran()) {
        arguments.insert(arguments.end(), {Bare{p.array(256 * n, p.precision)}, 256 * n});
    }
    p.call_with_info(arguments, eigen_work(n, 0));
    p.expect([=] { return distance_of_sum(*d, 1, trace(*A)); });
    p.expect([=] {
        return distance_of_sum(*d, 2, quadratic_form(*A, nullptr) + times(-2.0, sum_of_powers(*e, 2)));
    });
}

Routine hermitian(const Routine& real, const std::string& name)
{
    return {real.name, "cz", real.sizes, real.flags, real.describe, {"c" + name, "z" + name}};
}

} // namespace

Family symmetric_eigen()
{
    Family family{"lapack", {}};
    for (const Routine& real : std::vector<Routine>{
             {"syev", "sd", "n", "VN,LU", syev<Driver::Qr>},
             {"syevd", "sd", "n", "VN,LU", syev<Driver::Divide>},
             {"syevr", "sd", "n", "VN,AI,LU", syevr<Driver::Relative>},
             {"syevx", "sd", "n", "VN,AI,LU", syevr<Driver::Expert>},
             {"sygv", "sd", "n", "VN,LU", sygv<Driver::Qr>},
             {"sygvd", "sd", "n", "VN,LU", sygv<Driver::Divide>},
             {"sytrd", "sd", "n", "LU", sytrd},
         }) {
        family.routines.insert(family.routines.end(), {real, hermitian(real, "he" + real.name.substr(2))});
    }
    return family;
}

} // namespace bench
