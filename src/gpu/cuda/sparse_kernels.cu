#include "gpu/cuda/sparse_kernels.hpp"

#include "gpu/cuda/scalar.cuh"

namespace morse::gpu::cuda {
namespace {

using sparse::Control;
using sparse::Number;
using sparse::Pass;
using sparse::Statement;
using sparse::Term;

constexpr int pass_warps = 8;
constexpr int pass_threads = 32 * pass_warps;
/// The elements of a tile that one thread has.
constexpr int pass_depth = 4;
constexpr Index pass_tile = Index{pass_threads} * pass_depth;

template <class S>
MORSE_DEVICE S element_from(Number x)
{
    if constexpr (std::is_floating_point_v<S>) {
        return static_cast<S>(x.re);
    } else {
        using R = decltype(S::re);
        return {static_cast<R>(x.re), static_cast<R>(x.im)};
    }
}

/// Every lane gets it.
template <class S>
MORSE_DEVICE S sum_over_warp(S x)
{
    for (int distance = 16; distance > 0; distance /= 2) {
        x = x + from_lane(x, static_cast<int>(threadIdx.x % 32) ^ distance);
    }
    return x;
}

/// One thread's elements of a tile.
template <class S>
struct TileElements {
    Index first;
    Index n;
    const S* weights;

    MORSE_DEVICE void load(const Term& term, S (&x)[pass_depth]) const
    {
#pragma unroll
        for (int k = 0; k < pass_depth; ++k) {
            const Index i = first + k * pass_threads;
            x[k] = i < n ? static_cast<const S*>(term.vector)[i] : S(0);
        }
        if (term.is_weighted) {
#pragma unroll
            for (int k = 0; k < pass_depth; ++k) {
                const Index i = first + k * pass_threads;
                x[k] = i < n ? x[k] * weights[i] : S(0);
            }
        }
    }

    MORSE_DEVICE void assign(const Statement& statement, const Term* terms, const S* factors) const
    {
        S total[pass_depth];
#pragma unroll
        for (int k = 0; k < pass_depth; ++k) {
            total[k] = S(statement.kind == Statement::Random && statement.term_count == 0 ? 1 : 0);
        }
        for (int t = statement.first_term; t < statement.first_term + statement.term_count; ++t) {
            S x[pass_depth];
            load(terms[t], x);
#pragma unroll
            for (int k = 0; k < pass_depth; ++k) {
                total[k] = total[k] + factors[t] * x[k];
            }
        }
#pragma unroll
        for (int k = 0; k < pass_depth; ++k) {
            if (const Index i = first + k * pass_threads; i < n) {
                if (statement.kind == Statement::Random) {
                    total[k] = total[k] * element_from<S>({sparse::random_element(statement.seed, i), 0});
                }
                static_cast<S*>(statement.target)[i] = total[k];
            }
        }
    }

    /// `sums` are the warp's, by term.
    MORSE_DEVICE void add_dots(const Statement& statement, const Term* terms, Number* sums) const
    {
        S y[pass_depth];
        load(terms[statement.first_term], y);
        for (int t = statement.first_term + 1; t < statement.first_term + statement.term_count; ++t) {
            S x[pass_depth];
            load(terms[t], x);
            S total = S(0);
#pragma unroll
            for (int k = 0; k < pass_depth; ++k) {
                total = total + conjugated(x[k]) * y[k];
            }
            total = sum_over_warp(total);
            if (threadIdx.x % 32 == 0) {
                sums[t].re += real_part(total);
                sums[t].im += imaginary_part(total);
            }
        }
    }
};

/// A warp adds the blocks' sums of one term.
MORSE_DEVICE Number sum_over_blocks(const volatile Number* sums)
{
    Complex<double> total = 0;
    for (unsigned block = threadIdx.x % 32; block < gridDim.x; block += 32) {
        total = total + Complex<double>(sums[block].re, sums[block].im);
    }
    total = sum_over_warp(total);
    return {total.re, total.im};
}

/// A block takes tiles of the vectors in turn, and each thread takes its own elements of a tile through every
/// statement, so the statements need no barriers. Warps add up dot products in shared memory, and the block
/// stores its sums. The last block to do so adds those in order, and one of its threads runs the
/// instructions.
template <class S>
__global__ void __launch_bounds__(pass_threads)
    pass_kernel(const __grid_constant__ Pass pass, Index n, const S* weights, Control* control)
{
    __shared__ S factors[Pass::most_terms];
    __shared__ Number sums[pass_warps][Pass::most_terms];
    __shared__ bool is_due[Pass::most_statements];
    __shared__ bool has_sum[Pass::most_terms];
    __shared__ bool is_last;
    const int thread = static_cast<int>(threadIdx.x);
    const int warp = thread / 32;

    if (thread < pass.term_count) {
        const S factor = element_from<S>(control->registers[pass.terms[thread].scalar]);
        factors[thread] = pass.terms[thread].is_negated ? -factor : factor;
        for (int w = 0; w < pass_warps; ++w) {
            sums[w][thread] = {0, 0};
        }
    }
    if (thread < pass.statement_count) {
        const Statement& statement = pass.statements[thread];
        is_due[thread] = sparse::is_due(statement, control->watch, control->registers);
        for (int t = 0; t < statement.term_count; ++t) {
            has_sum[statement.first_term + t] = is_due[thread] && statement.kind == Statement::Dots && t > 0;
        }
    }
    __syncthreads();

    for (Index top = blockIdx.x * pass_tile; top < n; top += gridDim.x * pass_tile) {
        const TileElements<S> own{top + thread, n, weights};
        for (int s = 0; s < pass.statement_count; ++s) {
            if (is_due[s] && pass.statements[s].kind == Statement::Dots) {
                own.add_dots(pass.statements[s], pass.terms, sums[warp]);
            } else if (is_due[s]) {
                own.assign(pass.statements[s], pass.terms, factors);
            }
        }
    }
    __syncthreads();

    if (thread < pass.term_count && has_sum[thread]) {
        Number total = {0, 0};
        for (int w = 0; w < pass_warps; ++w) {
            total = {total.re + sums[w][thread].re, total.im + sums[w][thread].im};
        }
        control->block_sums[thread][blockIdx.x] = total;
        __threadfence();
    }
    __syncthreads();
    if (thread == 0) {
        __threadfence();
        is_last = atomicAdd(&control->finished_blocks, 1U) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (!is_last) {
        return;
    }

    for (int t = warp; t < pass.term_count; t += pass_warps) {
        if (has_sum[t]) {
            const Number total = sum_over_blocks(control->block_sums[t]);
            if (thread % 32 == 0) {
                control->registers[pass.terms[t].scalar] = total;
            }
        }
    }
    __syncthreads();
    if (thread == 0) {
        control->finished_blocks = 0;
        sparse::run_instructions(pass, control->registers, control->watch);
    }
}

/// What another block may be storing.
template <class S>
MORSE_DEVICE S latest(const S* x)
{
    if constexpr (std::is_floating_point_v<S>) {
        return *static_cast<const volatile S*>(x);
    } else {
        return {latest(&x->re), latest(&x->im)};
    }
}

/// A block of threads takes blocks of rows in turn, and a thread takes rows. It subtracts the couplings to
/// other blocks once, with whatever those have stored, and then sweeps from one local copy to the other.
template <class S>
__global__ void relax_kernel(sparse::DeviceRequest::Relax job)
{
    const sparse::CsrView& A = job.A;
    const auto* values = static_cast<const S*>(A.values);
    auto* z = static_cast<S*>(job.z);
    const Index size = job.blocks.block_size;
    const Index span = min(A.rows, size + job.blocks.overlap);
    S* const rest = static_cast<S*>(job.room) + 3 * span * blockIdx.x;
    for (Index first = size * blockIdx.x; first < A.rows; first += size * gridDim.x) {
        const Index top = max(Index{0}, first - job.blocks.overlap);
        const Index end = min(A.rows, first + size);
        S* local = rest + span;
        S* next = local + span;
        for (Index i = top + threadIdx.x; i < end; i += blockDim.x) {
            S sum = static_cast<const S*>(job.r)[i];
            for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
                if (const Index j = A.columns[k]; j < top || j >= end) {
                    sum = sum - values[k] * latest(z + j);
                }
            }
            rest[i - top] = sum;
            local[i - top] = latest(z + i);
        }
        for (int sweep = 0; sweep < job.blocks.sweeps; ++sweep) {
            __syncthreads();
            for (Index i = top + threadIdx.x; i < end; i += blockDim.x) {
                S sum = rest[i - top];
                S pivot = S(1);
                for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
                    if (const Index j = A.columns[k]; j == i) {
                        pivot = values[k];
                    } else if (j >= top && j < end) {
                        sum = sum - values[k] * local[j - top];
                    }
                }
                next[i - top] = sum / pivot;
            }
            S* const swept = next;
            next = local;
            local = swept;
        }
        __syncthreads();
        for (Index i = first + threadIdx.x; i < end; i += blockDim.x) {
            z[i] = local[i - top];
        }
        __syncthreads();
    }
}

} // namespace

cudaError_t run_pass(cudaStream_t stream, sparse::Precision precision, const sparse::DeviceRequest::Run& job)
{
    static_assert(sizeof(Pass) + 24 <= 4096 && Pass::most_terms <= pass_threads);
    const Index n = job.pass->statement_count > 0 ? job.n : 0;
    const unsigned blocks = std::min<unsigned>(blocks_for(n, pass_tile), Control::most_blocks);
    return precision.visit([&]<class T>(T /*type*/) {
        return launch(pass_kernel<Scalar<T>>, stream, blocks, pass_threads, *job.pass, n,
                      static_cast<const Scalar<T>*>(job.weights), job.control);
    });
}

cudaError_t relax(cudaStream_t stream, sparse::Precision precision, const sparse::DeviceRequest::Relax& job)
{
    return precision.visit([&]<class T>(T /*type*/) {
        return launch(relax_kernel<Scalar<T>>, stream, static_cast<unsigned>(job.teams), 256, job);
    });
}

} // namespace morse::gpu::cuda
