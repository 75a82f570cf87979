// Matrix copies and batches of products, with OpenBLAS's and MKL's signatures, from Fortran and C.
#include "blas/batch.hpp"
#include "blas/matrix_copy.hpp"
#include "interface/product.hpp"

namespace morse::interface {
namespace {

/// The copies take their layout first in Fortran too.
Call copy_call(const char* name, const char* order)
{
    const CBLAS_LAYOUT other = is(order, 'C') ? CblasColMajor : CBLAS_LAYOUT{};
    return {.name = name, .layout = is(order, 'R') ? CblasRowMajor : other, .layout_position = 1};
}

Call copy_call(const char* name, CBLAS_LAYOUT layout)
{
    return {.name = name, .is_cblas = true, .layout = layout, .layout_position = 1};
}

/// 'R' conjugates without transposing.
Flag<Op> copy_op_flag(const char* flag)
{
    return is(flag, 'R') ? Flag<Op>{{false, true}, true} : op_flag(flag);
}

/// omatcopy, or imatcopy, whose source is writable and which has no `b` among its arguments.
template <class T, class Source>
void matcopy(const Call& call, Flag<Op> trans, Index rows, Index cols, T alpha, Source* a, Index lda, T* b,
             Index ldb)
{
    constexpr bool in_place = !std::is_const_v<Source>;
    const Index m = trans.value.transpose ? cols : rows;
    const Index n = trans.value.transpose ? rows : cols;
    if (call.accepts(Arg{2, trans.legal}, Arg{3, rows >= 0}, Arg{4, cols >= 0},
                     Arg{7, call.fits(lda, rows, cols)}, Arg{in_place ? 8 : 9, call.fits(ldb, m, n)})) {
        if constexpr (in_place) {
            blas::imatcopy(alpha, call.matrix(a, m, n, lda, trans.value), call.matrix(b, m, n, ldb));
        } else {
            blas::omatcopy(alpha, call.matrix(a, m, n, lda, trans.value), call.matrix(b, m, n, ldb));
        }
    }
}

/// Fortran's arrays of addresses.
template <class T>
using InList = const T* const*;
template <class T>
using OutList = T* const*;

/// What the products of one group share.
template <class T>
struct Gemm {
    Flag<Op> transa;
    Flag<Op> transb;
    Index m;
    Index n;
    Index k;
    T alpha;
    Index lda;
    Index ldb;
    T beta;
    Index ldc;

    /// `strides` is 1 when a stride follows each leading dimension among the arguments.
    bool is_accepted(const Call& call, int strides) const
    {
        return call.accepts(Arg{1, transa.legal}, Arg{2, transb.legal}, Arg{3, m >= 0}, Arg{4, n >= 0},
                            Arg{5, k >= 0}, Arg{8, call.fits(lda, m, k, transa.value)},
                            Arg{10 + strides, call.fits(ldb, k, n, transb.value)},
                            Arg{13 + 2 * strides, call.fits(ldc, m, n)});
    }

    void operator()(const Call& call, const T* a, const T* b, T* c) const
    {
        multiply(call, alpha, call.matrix(a, m, k, lda, transa.value),
                 call.matrix(b, k, n, ldb, transb.value), beta, call.matrix(c, m, n, ldc));
    }
};

Flag<Op> op_flag_at(const char* flags, Index i)
{
    return op_flag(flags + i);
}

Flag<Op> op_flag_at(const CBLAS_TRANSPOSE* flags, Index i)
{
    return op_flag(flags[i]);
}

template <class T, class Trans, class Input, class Output>
void gemm_batch(const Call& call, const Trans* transa, const Trans* transb, const Int* m, const Int* n,
                const Int* k, const T* alpha, const Input* a, const Int* lda, const Input* b, const Int* ldb,
                const T* beta, const Output* c, const Int* ldc, Index group_count, const Int* group_size)
{
    const auto gemm = [&](Index g) {
        return Gemm<T>{op_flag_at(transa, g),
                       op_flag_at(transb, g),
                       m[g],
                       n[g],
                       k[g],
                       alpha[g],
                       lda[g],
                       ldb[g],
                       beta[g],
                       ldc[g]};
    };
    bool legal = call.accepts(Arg{14, group_count >= 0});
    for (Index g = 0; legal && g < group_count; ++g) {
        legal = gemm(g).is_accepted(call, 0) && call.accepts(Arg{15, group_size[g] >= 0});
    }
    if (legal) {
        blas::run_batch<T>(
            group_count,
            [&](Index g) {
                return blas::ProductGroup{group_size[g], m[g], n[g], k[g]};
            },
            [&](Index g, Index i) { gemm(g)(call, in<T>(a[i]), in<T>(b[i]), out<T>(c[i])); });
    }
}

/// A stride of 0 gives every product the same factor. Only results must lie apart.
template <class T>
void gemm_batch_strided(const Call& call, const Gemm<T>& gemm, const T* a, Index stride_a, const T* b,
                        Index stride_b, T* c, Index stride_c, Index size)
{
    const bool has_several_results = size > 1 && gemm.m > 0 && gemm.n > 0;
    if (gemm.is_accepted(call, 1) &&
        call.accepts(Arg{9, stride_a >= 0}, Arg{12, stride_b >= 0},
                     Arg{16, stride_c >= (has_several_results ? 1 : 0)}, Arg{17, size >= 0})) {
        blas::run_batch<T>(
            1,
            [&](Index /*g*/) {
                return blas::ProductGroup{size, gemm.m, gemm.n, gemm.k};
            },
            [&](Index /*g*/, Index i) { gemm(call, a + i * stride_a, b + i * stride_b, c + i * stride_c); });
    }
}

} // namespace

#define MORSE_OMATCOPY(name, T)                                                                              \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> order, In<char> trans, In<Int> rows, In<Int> cols,         \
                                         In<T> alpha, In<T> a, In<Int> lda, Out<T> b, In<Int> ldb)           \
    {                                                                                                        \
        matcopy(copy_call(#name, order), copy_op_flag(trans), *rows, *cols, *alpha, a, *lda, b, *ldb);       \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, Int rows, Int cols,       \
                                       CScalar<T> alpha, CIn<T> a, Int lda, COut<T> b, Int ldb)              \
    {                                                                                                        \
        matcopy(copy_call(#name, layout), op_flag(trans), rows, cols, scalar<T>(alpha), in<T>(a), lda,       \
                out<T>(b), ldb);                                                                             \
    }
MORSE_FOR_ALL(MORSE_OMATCOPY, omatcopy)

#define MORSE_IMATCOPY(name, T)                                                                              \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> order, In<char> trans, In<Int> rows, In<Int> cols,         \
                                         In<T> alpha, Out<T> a, In<Int> lda, In<Int> ldb)                    \
    {                                                                                                        \
        matcopy(copy_call(#name, order), copy_op_flag(trans), *rows, *cols, *alpha, a, *lda, a, *ldb);       \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, Int rows, Int cols,       \
                                       CScalar<T> alpha, COut<T> a, Int lda, Int ldb)                        \
    {                                                                                                        \
        matcopy(copy_call(#name, layout), op_flag(trans), rows, cols, scalar<T>(alpha), out<T>(a), lda,      \
                out<T>(a), ldb);                                                                             \
    }
MORSE_FOR_ALL(MORSE_IMATCOPY, imatcopy)

#define MORSE_GEMM_BATCH(name, T)                                                                            \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> transa, In<char> transb, In<Int> m, In<Int> n, In<Int> k,  \
                                         In<T> alpha, InList<T> a, In<Int> lda, InList<T> b, In<Int> ldb,    \
                                         In<T> beta, OutList<T> c, In<Int> ldc, In<Int> group_count,         \
                                         In<Int> group_size)                                                 \
    {                                                                                                        \
        gemm_batch(fortran_call(#name), transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc,        \
                   *group_count, group_size);                                                                \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(                                                                      \
        CBLAS_LAYOUT layout, In<CBLAS_TRANSPOSE> transa, In<CBLAS_TRANSPOSE> transb, In<Int> m, In<Int> n,   \
        In<Int> k, CIn<T> alpha, CIn<T> * a, In<Int> lda, CIn<T> * b, In<Int> ldb, CIn<T> beta, COut<T> * c, \
        In<Int> ldc, Int group_count, In<Int> group_size)                                                    \
    {                                                                                                        \
        gemm_batch(cblas_call(#name, layout), transa, transb, m, n, k, in<T>(alpha), a, lda, b, ldb,         \
                   in<T>(beta), c, ldc, group_count, group_size);                                            \
    }
MORSE_FOR_ALL(MORSE_GEMM_BATCH, gemm_batch)

#define MORSE_GEMM_BATCH_STRIDED(name, T)                                                                    \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> transa, In<char> transb, In<Int> m, In<Int> n, In<Int> k,  \
                                         In<T> alpha, In<T> a, In<Int> lda, In<Int> stride_a, In<T> b,       \
                                         In<Int> ldb, In<Int> stride_b, In<T> beta, Out<T> c, In<Int> ldc,   \
                                         In<Int> stride_c, In<Int> batch_size)                               \
    {                                                                                                        \
        gemm_batch_strided(fortran_call(#name),                                                              \
                           {op_flag(transa), op_flag(transb), *m, *n, *k, *alpha, *lda, *ldb, *beta, *ldc},  \
                           a, *stride_a, b, *stride_b, c, *stride_c, *batch_size);                           \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,  \
                                       Int m, Int n, Int k, CScalar<T> alpha, CIn<T> a, Int lda,             \
                                       Int stride_a, CIn<T> b, Int ldb, Int stride_b, CScalar<T> beta,       \
                                       COut<T> c, Int ldc, Int stride_c, Int batch_size)                     \
    {                                                                                                        \
        gemm_batch_strided(                                                                                  \
            cblas_call(#name, layout),                                                                       \
            {op_flag(transa), op_flag(transb), m, n, k, scalar<T>(alpha), lda, ldb, scalar<T>(beta), ldc},   \
            in<T>(a), stride_a, in<T>(b), stride_b, out<T>(c), stride_c, batch_size);                        \
    }
MORSE_FOR_ALL(MORSE_GEMM_BATCH_STRIDED, gemm_batch_strided)

} // namespace morse::interface
