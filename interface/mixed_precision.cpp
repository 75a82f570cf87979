// LAPACK's solvers that factor in single precision and refine in double, with their LAPACKE forms.
#include "tile/mixed_precision.hpp"
#include "interface/pivots.hpp"

namespace morse::interface {
namespace {

using blas::Single;

/// The arguments that the solvers share.
template <class T>
struct Arguments {
    Index n;
    Index nrhs;
    T* a;
    Index lda;
    const T* b;
    Index ldb;
    T* x;
    Index ldx;
    T* work;
    Single<T>* swork;
    Int* iter;

    /// Reports the first illegal one, given the position of n and any argument before it.
    bool are_legal(const Call& call, int first, Arg before = {0, true}) const
    {
        *iter = 0;
        return call.accepts(before, Arg{first, n >= 0}, Arg{first + 1, nrhs >= 0},
                            Arg{first + 3, call.fits(lda, n, n)}, Arg{7, call.fits(ldb, n, nrhs)},
                            Arg{9, call.fits(ldx, n, nrhs)});
    }

    template <class Solver>
    void solve(const Call& call, const Solver& solver) const
    {
        if (n > 0) {
            const tile::Refinement result =
                solver(tile::MixedSystem<T>{call.matrix(a, n, n, lda), call.matrix(b, n, nrhs, ldb),
                                            call.matrix(x, n, nrhs, ldx), work, swork});
            *iter = result.iterations;
            *call.info = static_cast<Int>(result.info);
        }
    }

    /// Calls routine(call, arguments) for LAPACKE.
    template <class Routine>
    Int run(const LapackeCall& c, int lda_position, const Routine& routine) const
    {
        return c.run({{lda_position, lda >= n}, {8, ldb >= nrhs}, {10, ldx >= nrhs}}, [&](const Call& call) {
            routine(call, {n, nrhs, a, c.ld(lda), b, c.ld(ldb), x, c.ld(ldx), work, swork, iter});
        });
    }
};

template <class T>
void gesv(const Call& call, const Arguments<T>& arguments, Int* ipiv)
{
    if (arguments.are_legal(call, 1)) {
        const NewPivots pivots(ipiv, arguments.n);
        arguments.solve(call, [&](const auto& system) { return tile::mixed_gesv(system, pivots.data()); });
    }
}

template <class T>
void posv(const Call& call, Flag<Uplo> uplo, const Arguments<T>& arguments)
{
    if (arguments.are_legal(call, 2, {1, uplo.legal})) {
        arguments.solve(call, [&](const auto& system) { return tile::mixed_posv(uplo.value, system); });
    }
}

template <class T>
Int gesv(const LapackeCall& c, const Arguments<T>& given, Int* ipiv)
{
    return given.run(c, 5,
                     [&](const Call& call, const Arguments<T>& arguments) { gesv(call, arguments, ipiv); });
}

template <class T>
Int posv(const LapackeCall& c, char uplo, const Arguments<T>& given)
{
    return given.run(c, 6, [&](const Call& call, const Arguments<T>& arguments) {
        posv(call, uplo_flag(&uplo), arguments);
    });
}

} // namespace

// The complex routines have one more workspace, which goes unused.
#define MORSE_MIXED_GESV(name, T, ...)                                                                       \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, In<Int> nrhs, Out<T> a, In<Int> lda, Out<Int> ipiv,      \
                                         In<T> b, In<Int> ldb, Out<T> x, In<Int> ldx, Out<T> work,           \
                                         Out<Single<T>> swork __VA_OPT__(, ) __VA_ARGS__, Out<Int> iter,     \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        gesv<T>(lapack_call(#name, info), {*n, *nrhs, a, *lda, b, *ldb, x, *ldx, work, swork, iter}, ipiv);  \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, Int n, Int nrhs, Out<T> a, Int lda, Out<Int> ipiv,  \
                                             In<T> b, Int ldb, Out<T> x, Int ldx, Out<T> work,               \
                                             Out<Single<T>> swork __VA_OPT__(, ) __VA_ARGS__, Out<Int> iter) \
    {                                                                                                        \
        return gesv<T>(LapackeCall(MORSE_LAPACKE_NAMES(name), layout),                                       \
                       {n, nrhs, a, lda, b, ldb, x, ldx, work, swork, iter}, ipiv);                          \
    }
MORSE_MIXED_GESV(dsgesv, double)
MORSE_MIXED_GESV(zcgesv, ComplexDouble, Out<double> /*rwork*/)

#define MORSE_MIXED_POSV(name, T, ...)                                                                       \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> nrhs, Out<T> a, In<Int> lda,      \
                                         In<T> b, In<Int> ldb, Out<T> x, In<Int> ldx, Out<T> work,           \
                                         Out<Single<T>> swork __VA_OPT__(, ) __VA_ARGS__, Out<Int> iter,     \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        posv<T>(lapack_call(#name, info), uplo_flag(uplo),                                                   \
                {*n, *nrhs, a, *lda, b, *ldb, x, *ldx, work, swork, iter});                                  \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, Int n, Int nrhs, Out<T> a, Int lda,      \
                                             In<T> b, Int ldb, Out<T> x, Int ldx, Out<T> work,               \
                                             Out<Single<T>> swork __VA_OPT__(, ) __VA_ARGS__, Out<Int> iter) \
    {                                                                                                        \
        return posv<T>(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo,                                 \
                       {n, nrhs, a, lda, b, ldb, x, ldx, work, swork, iter});                                \
    }
MORSE_MIXED_POSV(dsposv, double)
MORSE_MIXED_POSV(zcposv, ComplexDouble, Out<double> /*rwork*/)

} // namespace morse::interface
