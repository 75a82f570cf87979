// Checks an identity between matrices by applying both sides to a vector: O(n^2) work, and no BLAS.
#pragma once

#include "matrix.hpp"

#include <functional>
#include <vector>

namespace bench {

/// A sum, with the sum of its terms' squares, whose root is the scale of its rounding error.
struct Sum {
    Complex value;
    double squares = std::norm(value);
};

inline Sum operator+(const Sum& x, const Sum& y)
{
    return {x.value + y.value, x.squares + y.squares};
}

template <typename Factor>
Sum times(Factor factor, const Sum& x)
{
    return {factor * x.value, std::norm(factor) * x.squares};
}

using Probe = std::vector<Sum>;

/// A linear map. It reads its matrices when it is applied, not when it is made.
struct Operator {
    Index cols = 0;
    std::function<Probe(const Probe&)> apply;
};

Operator operator*(const Operator& left, const Operator& right);
Operator operator*(Complex factor, const Operator& map);
Operator operator+(const Operator& left, const Operator& right);

/// A part of an operand, before or after the call.
struct View {
    const Matrix* matrix = nullptr;
    bool after_call = false;
    Shape shape;

    /// The view as it is ('N'), transposed ('T'), or conjugated and transposed ('C').
    Operator op(char trans = 'N') const;
    /// The lower ('L') or upper ('U') trapezoid.
    View triangle(char uplo, bool unit = false) const;
};

View before(const Matrix& matrix);
View after(const Matrix& matrix);

/// The diagonal matrix of a real vector after the call, or with none the identity.
Operator diagonal(const Matrix* w, Index count);

/// Swaps row i with row pivots[i] - 1 for each i below `count`, in rising order.
Operator interchanges(Index rows, const int* pivots, Index count);

/// Difference of two sums in units of their scale; infinite if either is not finite.
double distance(const Sum& x, const Sum& y);

/// The largest `distance` between the results of two maps on a random vector.
double distance(const Operator& left, const Operator& right, Random& random);

} // namespace bench
