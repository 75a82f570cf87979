#include "support/reflections.hpp"

namespace morse::test {

Dense Reflections::times(char trans, Dense B) const
{
    // In double precision, hundreds of reflections would err as much as the routine under test.
    using Wide = std::complex<long double>;
    const auto times = [](Wide a, Wide b) {
        return Wide(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
    };
    std::vector<Wide> x(B.rows());
    for (int c = 0; c < B.columns(); ++c) {
        for (int i = 0; i < B.rows(); ++i) {
            x[i] = B(i, c);
        }
        for (int step = 0; step < tau.rows(); ++step) {
            const int j = trans == 'C' ? step : tau.rows() - 1 - step;
            Wide along = x[j];
            for (int i = j + 1; i < B.rows(); ++i) {
                along += times(std::conj(factors(i, j)), x[i]);
            }
            along = times(trans == 'C' ? std::conj(tau(j)) : tau(j), along);
            x[j] -= along;
            for (int i = j + 1; i < B.rows(); ++i) {
                x[i] -= times(factors(i, j), along);
            }
        }
        for (int i = 0; i < B.rows(); ++i) {
            B(i, c) = Value(x[i]);
        }
    }
    return B;
}

double Reflections::pivot_excess(Precision precision, int first) const
{
    const double least = (precision.is_single() ? 0x1p-126 : 0x1p-1022) / precision.epsilon();
    double largest = 0;
    for (int j = first; j < factors.columns(); ++j) {
        double length = 0;
        for (int i = std::min(j, factors.rows() - 1); i >= first; --i) {
            length = std::hypot(length, std::abs(factors(i, j)));
            largest = length < least ? largest : std::max(largest, length / std::abs(factors(i, i)) - 1);
        }
    }
    return largest;
}

double Reflections::loss_of_orthogonality() const
{
    long double largest = 0;
    for (int j = 0; j < tau.rows(); ++j) {
        long double squares = 1;
        for (int i = j + 1; i < factors.rows(); ++i) {
            squares += std::norm(factors(i, j));
        }
        const long double loss = std::abs(std::norm(tau(j)) * squares - 2 * tau(j).real());
        largest = std::isnan(loss) ? infinity : std::max(largest, loss);
    }
    return static_cast<double>(largest);
}

} // namespace morse::test
