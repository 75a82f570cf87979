// Plane rotations, standard and modified.
#include "blas/level1.hpp"

namespace morse::blas {
namespace {

/// Its exponent range holds the squares.
template <class R>
using Wide = std::conditional_t<std::is_same_v<R, float>, double, long double>;

template <class R>
void real_rotg(R& a, R& b, R& c, R& s)
{
    if (b == 0 || a == 0) {
        s = b == 0 ? 0 : 1;
        c = 1 - s;
        a = b == 0 ? a : b;
        b = s;
        return;
    }
    const bool a_leads = std::abs(a) > std::abs(b);
    const Wide<R> f = a;
    const Wide<R> g = b;
    const Wide<R> r = std::sqrt(f * f + g * g) * ((a_leads ? a : b) < 0 ? -1 : 1);
    a = static_cast<R>(r);
    c = static_cast<R>(f / r);
    s = static_cast<R>(g / r);
    if (a_leads) {
        b = s;
    } else {
        b = c != 0 ? 1 / c : 1;
    }
}

template <class R>
void complex_rotg(std::complex<R>& a, std::complex<R> b, R& c, std::complex<R>& s)
{
    using Narrow = std::complex<R>;
    if (b == R(0)) {
        c = 1;
        s = 0;
        return;
    }
    const std::complex<Wide<R>> f(a);
    const std::complex<Wide<R>> g(b);
    const Wide<R> f_squared = f.real() * f.real() + f.imag() * f.imag();
    const Wide<R> f_size = std::sqrt(f_squared);
    const Wide<R> length = std::sqrt(f_squared + g.real() * g.real() + g.imag() * g.imag());
    const std::complex<Wide<R>> phase = a == R(0) ? Wide<R>(1) : f / f_size;
    c = static_cast<R>(f_size / length);
    s = Narrow(phase * conjugate(g) / length);
    a = Narrow(phase * length);
}

/// param[0] says which entries of H are stored in param[1..4], by columns.
enum Form { Identity = -2, Full = -1, UnitDiagonal = 0, UnitOffDiagonal = 1 };

template <class R>
struct ModifiedRotation {
    Form form;
    R h11;
    R h21;
    R h12;
    R h22;

    void store(R* param) const
    {
        param[0] = static_cast<R>(form);
        if (form != UnitDiagonal) {
            param[1] = h11;
            param[4] = h22;
        }
        if (form != UnitOffDiagonal) {
            param[2] = h21;
            param[3] = h12;
        }
    }
};

/// Brings a weight near 1, and returns the power of two that its row of H gains in exchange.
template <class R>
inline R rescale(R& weight)
{
    constexpr R step = 4096;
    constexpr R limit = step * step;
    R factor = 1;
    while ((std::abs(weight) <= 1 / limit || std::abs(weight) >= limit) && weight != 0 &&
           std::isfinite(weight)) {
        const R change = std::abs(weight) < 1 ? 1 / step : step;
        weight /= change * change;
        factor *= change;
    }
    return factor;
}

} // namespace

template <class T>
void rotg(T& a, T& b, Real<T>& c, T& s)
{
    if constexpr (is_complex<T>) {
        complex_rotg(a, b, c, s);
    } else {
        real_rotg(a, b, c, s);
    }
}

template <class R>
void rotm(const Vector<R>& x, const Vector<R>& y, const R* param)
{
    const R form = param[0];
    if (x.size <= 0 || form == R(Identity)) {
        return;
    }
    const bool has_diagonal = form != 0;
    const bool has_off_diagonal = form <= 0;
    detail::elementwise<R>(x.size).rotate(x.size, x.data, x.stride, y.data, y.stride,
                                          has_diagonal ? param[1] : 1, has_off_diagonal ? param[3] : 1,
                                          has_off_diagonal ? param[2] : -1, has_diagonal ? param[4] : 1);
}

template <class R>
void rotmg(R& d1, R& d2, R& x1, R y1, R* param)
{
    const R p1 = d1 * x1;
    const R p2 = d2 * y1;
    if (!(d1 < 0) && p2 == 0) {
        param[0] = Identity;
        return;
    }
    const R q2 = p2 * y1;
    const bool x_leads = std::abs(p1 * x1) > std::abs(q2);
    ModifiedRotation<R> H{Full, 0, 0, 0, 0};
    R growth = 0;
    if (!(d1 < 0) && (x_leads || !(q2 < 0))) {
        H = x_leads ? ModifiedRotation<R>{UnitDiagonal, 1, -y1 / x1, p2 / p1, 1}
                    : ModifiedRotation<R>{UnitOffDiagonal, p1 / p2, -1, 1, x1 / y1};
        growth = H.h11 * H.h22 - H.h12 * H.h21;
    }
    if (growth <= 0) {
        d1 = d2 = x1 = 0;
        return ModifiedRotation<R>{Full, 0, 0, 0, 0}.store(param);
    }
    if (!x_leads) {
        std::swap(d1, d2);
    }
    d1 /= growth;
    d2 /= growth;
    const R first = rescale(d1);
    const R second = rescale(d2);
    x1 = (x_leads ? x1 : y1) * growth * first;
    if (first != 1 || second != 1) {
        H = {Full, H.h11 * first, H.h21 * second, H.h12 * first, H.h22 * second};
    }
    H.store(param);
}

template void rotg(float&, float&, float&, float&);
template void rotg(double&, double&, double&, double&);
template void rotg(ComplexFloat&, ComplexFloat&, float&, ComplexFloat&);
template void rotg(ComplexDouble&, ComplexDouble&, double&, ComplexDouble&);
template void rotm(const Vector<float>&, const Vector<float>&, const float*);
template void rotm(const Vector<double>&, const Vector<double>&, const double*);
template void rotmg(float&, float&, float&, float, float*);
template void rotmg(double&, double&, double&, double, double*);

} // namespace morse::blas
