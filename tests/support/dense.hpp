// The oracle: plain matrices and textbook loops, in double complex whatever the precision under test.
#pragma once

#include <algorithm>
#include <vector>

#include "support/precision.hpp"

namespace morse::test {

/// The diagonals that a matrix has, below and above its main one.
struct Band {
    static constexpr int all = 1 << 29;
    int lower = all;
    int upper = all;
};

/// The triangle 'L' or 'U', with `width` diagonals beside the main one.
inline Band triangle(char uplo, int width = Band::all)
{
    return uplo == 'L' ? Band{width, 0} : Band{0, width};
}

/// Elements outside the band take no part in arithmetic, so not even a NaN spreads through them.
class Dense {
public:
    Dense(int rows, int columns, Band band = {}, Value fill = 0)
        : rows_(rows), columns_(columns), band_(band), values_(position(0, columns), fill)
    {
    }

    int rows() const { return rows_; }
    int columns() const { return columns_; }
    Band band() const { return band_; }
    int first_row(int j) const { return std::max(0, j - band_.upper); }
    int end_row(int j) const { return std::min(rows_, j + band_.lower + 1); }
    Value& operator()(int i, int j = 0) { return values_[position(i, j)]; }
    const Value& operator()(int i, int j = 0) const { return values_[position(i, j)]; }

    /// Calls visit(i, j) for each element of the band.
    template <class Visit>
    void for_each(const Visit& visit) const
    {
        for (int j = 0; j < columns_; ++j) {
            for (int i = first_row(j), end = end_row(j); i < end; ++i) {
                visit(i, j);
            }
        }
    }

private:
    std::size_t position(int i, int j) const
    {
        return static_cast<std::size_t>(j) * static_cast<std::size_t>(rows_) + static_cast<std::size_t>(i);
    }

    int rows_;
    int columns_;
    Band band_;
    std::vector<Value> values_;
};

/// The schoolbook product. The built-in one is slow, and recovers infinities.
inline Value times(const Value& a, const Value& b)
{
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

inline bool is_finite(const Value& x)
{
    return std::isfinite(x.real()) && std::isfinite(x.imag());
}

/// The size by which the BLAS rank complex numbers.
inline double abs1(const Value& x)
{
    return std::abs(x.real()) + std::abs(x.imag());
}

Dense column(std::initializer_list<Value> values);

/// A for 'N', its transpose for 'T', and its adjoint for 'C'.
Dense op(char trans, const Dense& A);

/// A copy of the block that starts at (i0, j0), cut to `band`.
Dense block(const Dense& A, int i0, int j0, int rows, int columns, Band band = {});

Dense with_unit_diagonal(Dense A);
Dense with_real_diagonal(Dense A);

/// The symmetric ('T') or Hermitian ('C') matrix of which A is one triangle.
Dense mirrored(char trans, const Dense& A);

/// alpha A. A zero alpha gives zeros, whatever A holds.
Dense scaled(Value alpha, Dense A);

/// alpha A B + beta C, in the band of C. A zero scalar drops its term.
Dense multiply_add(Value alpha, const Dense& A, const Dense& B, Value beta, const Dense& C);

Dense product(const Dense& A, const Dense& B);

/// Solves T X = B for a triangular T.
Dense substitute(const Dense& T, Dense B);

double frobenius_norm(const Dense& A);

/// |A X - B| in units of sqrt(n) epsilon |A| |X|, which a backward stable method keeps near or below 1.
double residual(Precision precision, const Dense& A, const Dense& X, const Dense& B);

} // namespace morse::test
