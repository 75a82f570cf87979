// The routines of morse_bits.h that run on a GPU.
#include "interface/bits/checks.hpp"
#include "runtime/gpu_bits.hpp"
#include "runtime/gpus.hpp"

namespace morse::interface {
namespace {

using bits::Logic;
using runtime::BitKernel;
using runtime::BitRequest;
using DeviceBits = morse_bits_gpu_matrix;

int serve(BitRequest& request)
{
    const auto outcome = runtime::serve_bits(request);
    if (!outcome) {
        return MORSE_ERR_NOT_SUPPORTED;
    }
    if (*outcome == runtime::Outcome::NoMemory) {
        return MORSE_ERR_OUT_OF_RESOURCES;
    }
    return *outcome == runtime::Outcome::Done ? 0 : MORSE_ERR_UNEXPECTED;
}

int serve_if_legal(BitRequest request, std::initializer_list<Arg> args)
{
    const int status = first_illegal(args);
    return status != 0 ? status : serve(request);
}

/// The host's array for a matrix like dA. Only a request to read writes to it.
bits::Out like(const DeviceBits* dA, const bits::Word* A, Index lda)
{
    return {const_cast<bits::Word*>(A), dA != nullptr ? dA->rows : 0, dA != nullptr ? dA->cols : 0, lda};
}

bool are_alike(const DeviceBits* dA, const DeviceBits* dB)
{
    return dA != nullptr && dB != nullptr && dA->rows == dB->rows && dA->cols == dB->cols;
}

BitRequest combination(Logic logic, DeviceBits* dA, DeviceBits* dB, DeviceBits* dC,
                       morse_bits_sequence* sequence)
{
    return {BitRequest::Compute, sequence, dA, dB, dC, {}, {BitKernel::Combine, logic}};
}

int combine(Logic logic, DeviceBits* dA, DeviceBits* dB, DeviceBits* dC, morse_bits_sequence* sequence)
{
    return serve_if_legal(
        combination(logic, dA, dB, dC, sequence),
        {{1, dA != nullptr}, {2, are_alike(dA, dB)}, {3, are_alike(dA, dC)}, {4, sequence != nullptr}});
}

int multiply(BitKernel::Kind kind, bool is_upper, int algebra, DeviceBits* dA, DeviceBits* dB, DeviceBits* dC,
             morse_bits_sequence* sequence)
{
    const bool has_a = dA != nullptr && (!is_upper || dA->rows == dA->cols);
    const bool has_b = has_a && dB != nullptr && dB->rows == dA->cols && (!is_upper || dB->rows == dB->cols);
    const bool has_c =
        has_b && dC != nullptr && dC != dA && dC != dB && dC->rows == dA->rows && dC->cols == dB->cols;
    return serve_if_legal(
        {BitRequest::Compute, sequence, dA, dB, dC, {}, {kind, sum_of(algebra_of(algebra))}, is_upper},
        {{1, is_algebra(algebra)}, {2, has_a}, {3, has_b}, {4, has_c}, {5, sequence != nullptr}});
}

} // namespace

extern "C" {

MORSE_API int morse_bits_sequence_create(morse_bits_sequence** sequence)
{
    if (sequence == nullptr) {
        return -1;
    }
    BitRequest request{BitRequest::CreateSequence};
    const int status = serve(request);
    *sequence = request.sequence;
    return status;
}

MORSE_API int morse_bits_sequence_wait(morse_bits_sequence* sequence)
{
    return serve_if_legal({BitRequest::Wait, sequence}, {{1, sequence != nullptr}});
}

MORSE_API int morse_bits_sequence_destroy(morse_bits_sequence* sequence)
{
    return sequence == nullptr ? 0 : serve_if_legal({BitRequest::DestroySequence, sequence}, {});
}

MORSE_API int morse_bits_gpu_create(int64_t m, int64_t n, morse_bits_gpu_matrix** dA)
{
    BitRequest request{.action = BitRequest::Create,
                       .host = {nullptr, m, n, is_bit_count(n) ? bits::words_for(n) : 0}};
    int status = first_illegal({{1, is_bit_count(m)}, {2, is_bit_count(n)}, {3, dA != nullptr}});
    if (status == 0) {
        status = has_legal_stride(request.host) ? serve(request) : MORSE_ERR_OUT_OF_RESOURCES;
    }
    if (dA != nullptr) {
        *dA = request.C;
    }
    return status;
}

MORSE_API int morse_bits_gpu_destroy(morse_bits_gpu_matrix* dA)
{
    return dA == nullptr ? 0 : serve_if_legal({.action = BitRequest::Destroy, .C = dA}, {});
}

MORSE_API int morse_bits_gpu_write(const uint64_t* A, int64_t lda, morse_bits_gpu_matrix* dA,
                                   morse_bits_sequence* sequence)
{
    const bits::Out host = like(dA, A, lda);
    return serve_if_legal({.action = BitRequest::Write, .sequence = sequence, .C = dA, .host = host},
                          {{1, has_legal_data(host)},
                           {2, has_legal_stride(host)},
                           {3, dA != nullptr},
                           {4, sequence != nullptr}});
}

MORSE_API int morse_bits_gpu_read(morse_bits_gpu_matrix* dA, uint64_t* A, int64_t lda,
                                  morse_bits_sequence* sequence)
{
    const bits::Out host = like(dA, A, lda);
    return serve_if_legal({.action = BitRequest::Read, .sequence = sequence, .A = dA, .host = host},
                          {{1, dA != nullptr},
                           {2, has_legal_data(host)},
                           {3, has_legal_stride(host)},
                           {4, sequence != nullptr}});
}

MORSE_API int morse_bits_gpu_multiply(int algebra, DeviceBits* dA, DeviceBits* dB, DeviceBits* dC,
                                      morse_bits_sequence* sequence)
{
    return multiply(BitKernel::FourRussians, false, algebra, dA, dB, dC, sequence);
}

MORSE_API int morse_bits_gpu_multiply_cubic(int algebra, DeviceBits* dA, DeviceBits* dB, DeviceBits* dC,
                                            morse_bits_sequence* sequence)
{
    return multiply(BitKernel::Cubic, false, algebra, dA, dB, dC, sequence);
}

MORSE_API int morse_bits_gpu_multiply_upper(int algebra, DeviceBits* dA, DeviceBits* dB, DeviceBits* dC,
                                            morse_bits_sequence* sequence)
{
    return multiply(BitKernel::FourRussians, true, algebra, dA, dB, dC, sequence);
}

MORSE_API int morse_bits_gpu_and(DeviceBits* dA, DeviceBits* dB, DeviceBits* dC,
                                 morse_bits_sequence* sequence)
{
    return combine(Logic::And, dA, dB, dC, sequence);
}

MORSE_API int morse_bits_gpu_or(DeviceBits* dA, DeviceBits* dB, DeviceBits* dC, morse_bits_sequence* sequence)
{
    return combine(Logic::Or, dA, dB, dC, sequence);
}

MORSE_API int morse_bits_gpu_xor(DeviceBits* dA, DeviceBits* dB, DeviceBits* dC,
                                 morse_bits_sequence* sequence)
{
    return combine(Logic::Xor, dA, dB, dC, sequence);
}

MORSE_API int morse_bits_gpu_copy(DeviceBits* dA, DeviceBits* dB, morse_bits_sequence* sequence)
{
    return serve_if_legal(combination(Logic::Copy, dA, dA, dB, sequence),
                          {{1, dA != nullptr}, {2, are_alike(dA, dB)}, {3, sequence != nullptr}});
}

MORSE_API int morse_bits_gpu_zero(DeviceBits* dA, morse_bits_sequence* sequence)
{
    return serve_if_legal(combination(Logic::Zero, dA, dA, dA, sequence),
                          {{1, dA != nullptr}, {2, sequence != nullptr}});
}

MORSE_API int morse_bits_gpu_find_diagonal(DeviceBits* dA, int64_t* first, morse_bits_sequence* sequence)
{
    const bits::Out host{reinterpret_cast<bits::Word*>(first), 1, bits::word_bits, 1};
    return serve_if_legal({.action = BitRequest::FindDiagonal, .sequence = sequence, .A = dA, .host = host},
                          {{1, dA != nullptr}, {2, first != nullptr}, {3, sequence != nullptr}});
}

} // extern "C"

} // namespace morse::interface
