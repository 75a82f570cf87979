#include "spectral/residuals.hpp"

#include <cmath>

#include "support/random.hpp"

namespace morse::test {
namespace {

constexpr int probe_count = 2;

/// |E X| is about |E| for these X.
Dense probes(int rows)
{
    Random random(static_cast<std::uint64_t>(rows));
    Dense X(rows, probe_count);
    X.for_each([&](int i, int j) { X(i, j) = random.among({-1, 1}) / std::sqrt(X.columns()); });
    return X;
}

double ratio(double error, double unit)
{
    return error == 0 ? 0 : error / unit;
}

/// Of A V = U S, where multiply(scale, X) is scale S X.
template <class Multiply>
double residual_of(Precision precision, const Dense& A, const Dense& V, const Dense& U,
                   const Multiply& multiply)
{
    double largest = 0x1p-1000;
    A.for_each([&](int i, int j) { largest = std::max(largest, abs1(A(i, j))); });
    // A power of two keeps the squares in range, and changes no digit.
    const double scale = std::ldexp(1, -std::ilogb(largest));
    const Dense B = scaled(scale, A);
    const Dense X = probes(V.columns());
    const double error =
        frobenius_norm(multiply_add(1, B, product(V, X), -1, product(U, multiply(scale, X))));
    return ratio(error, std::sqrt(std::max(A.rows(), A.columns())) * precision.epsilon() * frobenius_norm(B));
}

} // namespace

double orthogonality_loss(Precision precision, const Dense& Q)
{
    const Dense X = probes(Q.columns());
    const Dense error = multiply_add(1, op('C', product(Q, X)), Q, -1, op('C', X));
    return ratio(frobenius_norm(error), Q.rows() * precision.epsilon());
}

double spectral_residual(Precision precision, const Dense& A, const Dense& V, const Dense& U,
                         const std::vector<double>& values)
{
    return residual_of(precision, A, V, U, [&](double scale, Dense X) {
        X.for_each([&](int i, int j) { X(i, j) *= scale * values.at(static_cast<std::size_t>(i)); });
        return X;
    });
}

double similarity_residual(Precision precision, const Dense& A, const Dense& V, const Dense& S)
{
    return residual_of(precision, A, V, V,
                       [&](double scale, const Dense& X) { return product(scaled(scale, S), X); });
}

double largest_difference(Precision precision, const std::vector<double>& expected,
                          const std::vector<double>& actual)
{
    double largest = 0;
    double error = expected.size() == actual.size() ? 0 : not_a_number;
    for (std::size_t i = 0; i < std::min(expected.size(), actual.size()); ++i) {
        const double difference = std::abs(expected[i] - actual[i]);
        largest = std::max(largest, std::abs(expected[i]));
        error = std::isnan(difference) ? difference : std::max(error, difference);
    }
    return ratio(ratio(error, largest), std::sqrt(expected.size()) * precision.epsilon());
}

} // namespace morse::test
