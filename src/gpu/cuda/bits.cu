// Kernels for matrices of bits. They write whole words, and take from their inputs only the bits that count.
#include "gpu/cuda/bits.hpp"
#include "gpu/cuda/scalar.cuh"

namespace morse::gpu::cuda {
namespace {

using bits::Logic;
using bits::word_bits;

constexpr int bit_threads = 256;

/// A thread takes a word, and then the one that is a grid further on.
__global__ void combine_words(Logic logic, bits::In A, bits::In B, bits::Out C)
{
    const Index words = C.words();
    for (Index at = static_cast<Index>(blockIdx.x) * bit_threads + threadIdx.x; at < C.rows * words;
         at += static_cast<Index>(gridDim.x) * bit_threads) {
        const Index i = at / words;
        const Index w = at % words;
        C.row(i)[w] = logic == Logic::Zero ? 0 : bits::combined(logic, A.row(i)[w], B.row(i)[w]);
    }
}

/// One block. Each thread looks along its share of the diagonal, and the least find wins.
__global__ void find_set_diagonal(bits::In A, bits::Word* first)
{
    __shared__ int least;
    if (threadIdx.x == 0) {
        least = INT_MAX;
    }
    __syncthreads();
    for (Index i = threadIdx.x; i < A.rows && i < A.cols; i += bit_threads) {
        if (A.is_set(i, i)) {
            atomicMin(&least, static_cast<int>(i));
            break;
        }
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        *first = least == INT_MAX ? ~bits::Word{0} : static_cast<bits::Word>(least);
    }
}

constexpr int table_count = 16;
constexpr int table_width = 16;
constexpr int rows_per_thread = bit_threads / table_count;

/// A block takes 256 rows by 16 words of C, and a thread 16 rows of one word. For each word of A, the block
/// builds 16 tables in shared memory, each with the sums of 4 rows of B, and each thread adds an entry from
/// every table to each of its rows. Half a warp reads one entry, so no two of its threads meet in a bank.
template <Logic Sum>
__global__ void __launch_bounds__(bit_threads) four_russians(bits::In A, bits::In B, bits::Out C)
{
    __shared__ bits::Word tables[table_count][16][table_width];
    __shared__ bits::Word choices[bit_threads];
    const int x = threadIdx.x % table_width;
    const int y = threadIdx.x / table_width;
    const Index down = (C.rows + bit_threads - 1) / bit_threads;
    const Index tiles = down * ((C.words() + table_width - 1) / table_width);
    for (Index tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        const Index top = tile % down * bit_threads;
        const Index left = tile / down * table_width;
        const Index end = bits::words_for(B.rows_reaching((left + table_width) * word_bits));
        bits::Word sums[rows_per_thread] = {};
        for (Index w = A.first_word(top); w < end; ++w) {
            choices[threadIdx.x] = top + threadIdx.x < A.rows ? A.word(top + threadIdx.x, w) : 0;
            tables[y][0][x] = 0;
#pragma unroll
            for (int bit = 0; bit < 4; ++bit) {
                const Index k = w * word_bits + 4 * y + bit;
                const bits::Word b = k < B.rows && left + x < B.words() ? B.word(k, left + x) : 0;
#pragma unroll
                for (int e = 0; e < 1 << bit; ++e) {
                    tables[y][(1 << bit) + e][x] = bits::combined(Sum, tables[y][e][x], b);
                }
            }
            __syncthreads();
#pragma unroll
            for (int r = 0; r < rows_per_thread; ++r) {
                const bits::Word a = choices[y * rows_per_thread + r];
#pragma unroll
                for (int t = 0; t < table_count; ++t) {
                    sums[r] = bits::combined(Sum, sums[r], tables[t][a >> 4 * t & 15][x]);
                }
            }
            __syncthreads();
        }
#pragma unroll
        for (int r = 0; r < rows_per_thread; ++r) {
            if (const Index i = top + y * rows_per_thread + r; i < C.rows && left + x < C.words()) {
                C.row(i)[left + x] = sums[r];
            }
        }
    }
}

/// A warp takes 32 words of a row of C, and a thread one of them. The warp looks at 32 words of A at once,
/// and for each one that they hold adds a row of B.
__global__ void add_rows(Logic sum, bits::In A, bits::In B, bits::Out C)
{
    constexpr int warps = bit_threads / 32;
    const int lane = threadIdx.x % 32;
    const Index pieces = C.rows * ((C.words() + 31) / 32);
    for (Index piece = static_cast<Index>(blockIdx.x) * warps + threadIdx.x / 32; piece < pieces;
         piece += static_cast<Index>(gridDim.x) * warps) {
        const Index i = piece % C.rows;
        const Index column = piece / C.rows * 32 + lane;
        bits::Word total = 0;
        for (Index first = 0; first < A.words(); first += 32) {
            const bits::Word own = first + lane < A.words() ? A.word(i, first + lane) : 0;
            for (unsigned used = __ballot_sync(whole_warp, own != 0); used != 0; used &= used - 1) {
                const int holder = __ffs(used) - 1;
                for (bits::Word ones = __shfl_sync(whole_warp, own, holder); ones != 0 && column < C.words();
                     ones &= ones - 1) {
                    const Index k = (first + holder) * word_bits + __ffsll(ones) - 1;
                    total = bits::combined(sum, total, B.word(k, column));
                }
            }
        }
        if (column < C.words()) {
            C.row(i)[column] = total;
        }
    }
}

} // namespace

cudaError_t run_bits(cudaStream_t stream, runtime::BitKernel kernel, const bits::In& A, const bits::In& B,
                     const bits::Out& C)
{
    switch (kernel.kind) {
    case runtime::BitKernel::FourRussians:
        return launch(kernel.logic == Logic::Or ? four_russians<Logic::Or> : four_russians<Logic::Xor>,
                      stream, blocks_for(ceil_div(C.rows, bit_threads) * ceil_div(C.words(), table_width), 1),
                      bit_threads, A, B, C);
    case runtime::BitKernel::Cubic:
        return launch(add_rows, stream, blocks_for(C.rows * round_up(C.words(), 32), bit_threads),
                      bit_threads, kernel.logic, A, B, C);
    case runtime::BitKernel::FindDiagonal:
        return launch(find_set_diagonal, stream, 1, bit_threads, A, C.data);
    default:
        return launch(combine_words, stream, blocks_for(C.rows * C.words(), bit_threads), bit_threads,
                      kernel.logic, A, B, C);
    }
}

} // namespace morse::gpu::cuda
