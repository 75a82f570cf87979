#include "spectral/hard_matrices.hpp"

#include <cmath>

namespace morse::test {
namespace {

constexpr int mixing_reflections = 3;

double rounded_to(Precision precision, double x)
{
    return precision.is_single() ? static_cast<float>(x) : x;
}

Value draw(Random& random, Precision precision)
{
    const double re = random.fraction(53);
    return {re, precision.is_complex() ? random.fraction(53) : 0};
}

bool has_random_elements(Hard kind)
{
    return kind == Hard::Random || kind == Hard::NearlyOverflowing || kind == Hard::NearlyUnderflowing;
}

/// The norm of a matrix of `size` rows and columns stays just within range, and so do its last digits.
double scale_of(Precision precision, int size, Hard kind)
{
    if (kind == Hard::NearlyOverflowing) {
        return std::ldexp(1 / precision.smallest_normal(), -std::ilogb(size + 1) - 1);
    }
    return kind == Hard::NearlyUnderflowing ? precision.smallest_normal() / precision.epsilon() : 1;
}

/// A = H A, for the reflection along v.
void reflect_rows(const Dense& v, Dense& A)
{
    const double factor = 2 / std::pow(frobenius_norm(v), 2);
    for (int j = 0; j < A.columns(); ++j) {
        Value along = 0;
        for (int i = 0; i < A.rows(); ++i) {
            along += times(std::conj(v(i)), A(i, j));
        }
        for (int i = 0; i < A.rows(); ++i) {
            A(i, j) -= times(v(i), factor * along);
        }
    }
}

/// Q A, for an orthogonal Q that follows from the generator's state.
Dense mixed(Random random, Precision precision, Dense A)
{
    Dense v(A.rows(), 1);
    for (int round = 0; round < mixing_reflections; ++round) {
        v.for_each([&](int i, int) { v(i) = draw(random, precision); });
        reflect_rows(v, A);
    }
    return A;
}

Dense hard_matrix(Random& random, Precision precision, int m, int n, Hard kind, bool is_hermitian)
{
    Dense A(m, n);
    if (has_random_elements(kind)) {
        A.for_each([&](int i, int j) { A(i, j) = draw(random, precision); });
    } else {
        Diagonals diagonals = hard_diagonals(random, precision, std::min(m, n), kind);
        if (kind == Hard::RankDeficient) {
            std::fill(diagonals.e.begin(), diagonals.e.end(), 0);
        }
        const Dense core = tridiagonal(diagonals);
        core.for_each([&](int i, int j) { A(i, j) = core(i, j); });
        const Random left(random.bits());
        const Random right = is_hermitian ? left : Random(random.bits());
        A = mixed(left, precision, op('C', mixed(right, precision, op('C', A))));
    }
    const double scale = scale_of(precision, std::max(m, n), kind);
    A.for_each([&](int i, int j) {
        A(i, j) = {rounded_to(precision, scale * A(i, j).real()),
                   rounded_to(precision, scale * A(i, j).imag())};
    });
    return A;
}

/// Element i of each diagonal.
std::pair<double, double> elements(Random& random, Precision precision, int i, int n, Hard kind)
{
    const double epsilon = precision.epsilon();
    const double x = random.fraction(53);
    const double y = random.fraction(53);
    switch (kind) {
    case Hard::Clustered:
        return {random.between(1, 3) * (1 + 4 * epsilon * x), 8 * epsilon * y};
    case Hard::Graded: {
        const double size = std::pow(epsilon, 1.5 * i / n);
        return {size * (1 + x / 4), size * y / 2};
    }
    case Hard::GluedWilkinson:
        return {std::abs(10 - i % 21), i % 21 == 20 ? std::sqrt(epsilon) : 1};
    case Hard::RankDeficient:
        return {i % 3 == 0 ? x : 0, i % 3 == 0 ? y : 0};
    default:
        return {x, y};
    }
}

} // namespace

const char* name_of(Hard kind)
{
    constexpr std::array names{"random",
                               "clustered",
                               "graded",
                               "glued Wilkinson",
                               "rank-deficient",
                               "nearly overflowing",
                               "nearly underflowing"};
    return names[static_cast<std::size_t>(kind)];
}

Diagonals hard_diagonals(Random& random, Precision precision, int n, Hard kind)
{
    const double scale = scale_of(precision, 3, kind);
    Diagonals diagonals;
    for (int i = 0; i < n; ++i) {
        const auto [d, e] = elements(random, precision, i, n, kind);
        diagonals.d.push_back(rounded_to(precision, scale * d));
        if (i + 1 < n) {
            diagonals.e.push_back(rounded_to(precision, scale * e));
        }
    }
    return diagonals;
}

Dense bidiagonal(const Diagonals& diagonals, char uplo)
{
    const auto n = static_cast<int>(diagonals.d.size());
    Dense B(n, n, triangle(uplo, 1));
    B.for_each([&](int i, int j) {
        B(i, j) = (i == j ? diagonals.d : diagonals.e)[static_cast<std::size_t>(std::min(i, j))];
    });
    return B;
}

Dense tridiagonal(const Diagonals& diagonals)
{
    return mirrored('T', bidiagonal(diagonals, 'L'));
}

Dense hard_hermitian(Random& random, Precision precision, int n, Hard kind)
{
    return mirrored('C', block(hard_matrix(random, precision, n, n, kind, true), 0, 0, n, n, triangle('L')));
}

Dense hard_general(Random& random, Precision precision, int m, int n, Hard kind)
{
    return hard_matrix(random, precision, m, n, kind, false);
}

} // namespace morse::test
