// What the sparse solvers' kernels must do, one statement or block at a time.
#pragma once

#include <span>

#include "sparse/krylov/device.hpp"

namespace morse::test {

template <class T>
void run_statement(const sparse::Statement& statement, const sparse::DeviceRequest::Run& job)
{
    const std::span terms(job.pass->terms + statement.first_term, statement.term_count);
    sparse::Number* registers = job.control->registers;
    const auto element = [&](const sparse::Term& term, Index i) {
        const T x = static_cast<const T*>(term.vector)[i];
        return term.is_weighted ? x * static_cast<const T*>(job.weights)[i] : x;
    };
    if (statement.kind == sparse::Statement::Dots) {
        for (const sparse::Term& term : terms.subspan(1)) {
            ComplexDouble sum = 0;
            for (Index i = 0; i < job.n; ++i) {
                sum += conjugate(element(term, i)) * element(terms[0], i);
            }
            registers[term.scalar] = {sum.real(), sum.imag()};
        }
        return;
    }
    for (Index i = 0; i < job.n; ++i) {
        const bool is_random = statement.kind == sparse::Statement::Random;
        T sum = is_random && terms.empty() ? 1 : 0;
        for (const sparse::Term& term : terms) {
            const T factor = sparse::narrowed<T>({registers[term.scalar].re, registers[term.scalar].im});
            sum += (term.is_negated ? -factor : factor) * element(term, i);
        }
        static_cast<T*>(statement.target)[i] =
            sum * sparse::narrowed<T>(is_random ? sparse::random_element(statement.seed, i) : 1);
    }
}

inline void run_pass(sparse::Precision precision, const sparse::DeviceRequest::Run& job)
{
    for (const sparse::Statement& statement :
         std::span(job.pass->statements).first(job.pass->statement_count)) {
        if (is_due(statement, job.control->watch, job.control->registers)) {
            precision.visit([&]<class T>(T /*type*/) { run_statement<T>(statement, job); });
        }
    }
    run_instructions(*job.pass, job.control->registers, job.control->watch);
}

/// Takes the blocks in order.
inline void relax(sparse::Precision precision, const sparse::DeviceRequest::Relax& job)
{
    precision.visit([&]<class T>(T /*type*/) {
        const sparse::CsrView& A = job.A;
        std::vector<T> z(static_cast<std::size_t>(A.rows));
        for (Index first = 0; first < A.rows; first += job.blocks.block_size) {
            const Index end = std::min(A.rows, first + job.blocks.block_size);
            std::vector<T> local = z;
            for (int sweep = 0; sweep < job.blocks.sweeps; ++sweep) {
                const std::vector<T> last = local;
                for (Index i = std::max<Index>(0, first - job.blocks.overlap); i < end; ++i) {
                    T rest = static_cast<const T*>(job.r)[i];
                    T pivot = 0;
                    for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
                        const T value = static_cast<const T*>(A.values)[k];
                        rest -= value * last[A.columns[k]];
                        pivot = A.columns[k] == i ? value : pivot;
                    }
                    local[i] += rest / pivot;
                }
            }
            std::copy(local.begin() + first, local.begin() + end, z.begin() + first);
        }
        std::copy(z.begin(), z.end(), static_cast<T*>(job.z));
    });
}

} // namespace morse::test
