// ?gesvdq answers a query with two sizes, and the reference's LAPACKE_?gesvdq has room for one on its stack.
#include <cstdlib>
#include <memory>

#include "interface/lapacke.hpp"

extern "C" int LAPACKE_get_nancheck();

namespace morse::interface {
namespace {

/// Not scratch memory, which would stay taken if the host's xerbla_ jumped out.
template <class T>
auto allocate(Int count)
{
    void* const memory = std::calloc(static_cast<std::size_t>(count), sizeof(T));
    return std::unique_ptr<T, void (*)(void*)>(static_cast<T*>(memory), std::free);
}

/// solve(iwork, liwork, work, lwork, rwork, lrwork) calls the _work routine. The codes are the reference's.
template <class T, class HasNan, class Solve>
Int gesvdq(const char* name, int layout, const HasNan& has_nan, const Solve& solve)
{
    const auto fail = [name](Int info) {
        LAPACKE_xerbla(name, info);
        return info;
    };
    if (layout != CblasRowMajor && layout != CblasColMajor) {
        return fail(-1);
    }
    if (LAPACKE_get_nancheck() != 0 && has_nan()) {
        return -6;
    }
    Int liwork = 0;
    T sizes[2] = {};
    Real<T> real_size = 0;
    if (const Int info = solve(&liwork, -1, sizes, -1, &real_size, -1); info != 0) {
        return info;
    }
    const auto lwork = static_cast<Int>(std::real(sizes[0]));
    const auto lrwork = static_cast<Int>(real_size);
    const auto iwork = allocate<Int>(liwork);
    const auto work = allocate<T>(lwork);
    const auto rwork = allocate<Real<T>>(lrwork);
    constexpr Int work_memory_error = -1010;
    return iwork && work && rwork ? solve(iwork.get(), liwork, work.get(), lwork, rwork.get(), lrwork)
                                  : fail(work_memory_error);
}

} // namespace

#define MORSE_GESVDQ_PARAMETERS(T)                                                                           \
    int layout, char joba, char jobp, char jobr, char jobu, char jobv, Int m, Int n, Out<T> a, Int lda,      \
        Out<Real<T>> s, Out<T> u, Int ldu, Out<T> v, Int ldv, Out<Int> numrank
#define MORSE_GESVDQ(prefix, T)                                                                              \
    extern "C" Int MORSE_LAPACKE(prefix##ge_nancheck)(int, Int, Int, In<T>, Int);                            \
    extern "C" Int MORSE_LAPACKE_WORK(prefix##gesvdq)(MORSE_GESVDQ_PARAMETERS(T), Out<Int>, Int, Out<T>,     \
                                                      Int, Out<Real<T>>, Int);                               \
    MORSE_ENTRY Int MORSE_LAPACKE(prefix##gesvdq)(MORSE_GESVDQ_PARAMETERS(T))                                \
    {                                                                                                        \
        return gesvdq<T>(                                                                                    \
            "LAPACKE_" #prefix "gesvdq", layout,                                                             \
            [=] { return MORSE_LAPACKE(prefix##ge_nancheck)(layout, m, n, a, lda) != 0; },                   \
            [=](auto... workspaces) {                                                                        \
                return MORSE_LAPACKE_WORK(prefix##gesvdq)(layout, joba, jobp, jobr, jobu, jobv, m, n, a,     \
                                                          lda, s, u, ldu, v, ldv, numrank, workspaces...);   \
            });                                                                                              \
    }
MORSE_FOR_ALL(MORSE_GESVDQ, )

} // namespace morse::interface
