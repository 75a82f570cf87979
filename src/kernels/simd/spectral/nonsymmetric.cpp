// The kernels of the nonsymmetric eigenproblem, and among them the unblocked reduction to Hessenberg form.
#include "kernels/family.hpp"

#include "kernels/bulge_chase.hpp"
#include "kernels/eigenvector_substitution.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// Each column is read for its product with u, and then updated while it is still in cache.
template <int Columns, class T>
MORSE_INLINE void transform_columns(const SimilarityPass<T>& pass, Index first)
{
    T* const a = &pass.A(0, first);
    const Index ld = pass.A.col_stride;
    const auto [top, end] = pass.rows;
    const Index changed = pass.changed;
    const T* const u = pass.u;
    const T* const y = pass.y;
    T* const z = pass.z;

    Pack<T> of_y[Columns];
    Pack<T> of_u[Columns];
    Pack<T> weights[Columns];
    MORSE_UNROLL
    for (int j = 0; j < Columns; ++j) {
        of_y[j] = splat(pass.tau * conjugate(u[first + j]));
        of_u[j] = zero<T>();
        weights[j] = splat(pass.v[first + j]);
    }
    for (Index i = changed; i < end; i += lanes<T>) {
        const Pack<T> y_part = load(y + i);
        const Pack<T> u_part = load(u + i);
        MORSE_UNROLL
        for (int j = 0; j < Columns; ++j) {
            of_u[j] = mul_add<true>(mul_sub(y_part, of_y[j], load(a + i + j * ld)), u_part, of_u[j]);
        }
    }
    MORSE_UNROLL
    for (int j = 0; j < Columns; ++j) {
        of_u[j] = splat(conjugate(pass.tau) * sum_of_lanes(of_u[j]));
    }
    const auto update = [&]<bool FromLeft>(Index i) HWY_ATTR __attribute__((always_inline))
    {
        const Pack<T> y_part = load(y + i);
        const Pack<T> u_part = FromLeft ? load(u + i) : y_part;
        Pack<T> sum = load(z + i);
        MORSE_UNROLL
        for (int j = 0; j < Columns; ++j) {
            Pack<T> x = mul_sub(y_part, of_y[j], load(a + i + j * ld));
            x = FromLeft ? mul_sub(u_part, of_u[j], x) : x;
            store(x, a + i + j * ld);
            sum = mul_add(x, weights[j], sum);
        }
        store(sum, z + i);
    };
    for (Index i = top; i < changed; i += lanes<T>) {
        update.template operator()<false>(i);
    }
    for (Index i = changed; i < end; i += lanes<T>) {
        update.template operator()<true>(i);
    }
}

template <class T>
void transform(const SimilarityPass<T>& pass, Span columns)
{
    constexpr int group = is_complex<T> ? vector_registers / 16 : 4;
    Index j = columns.first;
    for (; group > 1 && j + group <= columns.end; j += group) {
        transform_columns<group>(pass, j);
    }
    for (; j < columns.end; ++j) {
        transform_columns<1>(pass, j);
    }
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {
namespace {

template <class T>
constexpr NonsymmetricKernels<T> nonsymmetric_kernels = {
    .lanes = lanes<T>,
    .transform = transform<T>,
    .chase = bulges::chase<T>,
    .strip_rows = bulges::strip_packs<T>* lanes<T>,
    .reflect = bulges::reflect_strip<T>,
    .substitute = eigenvectors::substitute<T, T>,
    .substitute_complex = eigenvectors::substitute<T, std::complex<Real<T>>>};

} // namespace

template <>
const NonsymmetricKernels<float>& family()
{
    return nonsymmetric_kernels<float>;
}
template <>
const NonsymmetricKernels<double>& family()
{
    return nonsymmetric_kernels<double>;
}
template <>
const NonsymmetricKernels<ComplexFloat>& family()
{
    return nonsymmetric_kernels<ComplexFloat>;
}
template <>
const NonsymmetricKernels<ComplexDouble>& family()
{
    return nonsymmetric_kernels<ComplexDouble>;
}

} // namespace morse::kernels::MORSE_TARGET
