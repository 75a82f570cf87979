// The simulated GPU's sparse primitives, in their plainest form.
#pragma once

#include "gpu/sparse.hpp"
#include "simulated_primitives.hpp"
#include "sparse_oracle.hpp"

namespace morse::gpu::simulated {

inline void require_here(int device, const void* data, Index bytes)
{
    require(Simulator::get().owner(data, bytes) == device, "a vector in this device's memory");
}

class SimulatedMatrix final : public DeviceMatrix {
public:
    SimulatedMatrix(const Lane& lane, DeviceCsr A) : lane_(lane), A_(std::move(A))
    {
        require(A_.rows > 0 && A_.cols > 0 && A_.entries > 0 && !A_.has_wide_indices,
                "a small matrix with entries");
    }

    void apply(sparse::StageKind kind, const void* x, void* y) override
    {
        const int use = std::max<int>(kind, sparse::StageKind::Subtract);
        require(x != y && (use_ < 0 || use == use_), "distinct vectors, and one use of a matrix");
        use_ = use;
        lane_.queue([=, this] {
            require_here(lane_.device, x, A_.cols * A_.precision.bytes());
            require_here(lane_.device, y, A_.rows * A_.precision.bytes());
            A_.precision.visit(
                [&]<class T>(T /*type*/) { apply_now(kind, static_cast<const T*>(x), static_cast<T*>(y)); });
        });
    }

private:
    template <class T>
    void apply_now(sparse::StageKind kind, const T* x, T* y) const
    {
        using Kind = sparse::StageKind;
        const auto* starts = reinterpret_cast<const std::int32_t*>(A_.starts.get());
        const auto* columns = reinterpret_cast<const std::int32_t*>(A_.columns.get());
        const auto* values = reinterpret_cast<const T*>(A_.values.get());
        const bool solves = kind == Kind::SolveLower || kind == Kind::SolveUpper;
        for (Index row = 0; row < A_.rows; ++row) {
            const Index i = kind == Kind::SolveUpper ? A_.rows - 1 - row : row;
            T sum = 0;
            T pivot = 0;
            for (Index k = starts[i]; k < starts[i + 1]; ++k) {
                if (solves && columns[k] == i) {
                    pivot = values[k];
                } else {
                    sum += values[k] * (solves ? y : x)[columns[k]];
                }
            }
            if (solves) {
                y[i] = (x[i] - sum) / pivot;
            } else {
                y[i] = (kind == Kind::Multiply ? T(0) : y[i]) + (kind == Kind::Subtract ? -sum : sum);
            }
        }
    }

    const Lane& lane_;
    DeviceCsr A_;
    int use_ = -1;
};

class SimulatedSparse final : public SparsePrimitives {
public:
    explicit SimulatedSparse(const Lane& lane) : lane_(lane) {}

    std::unique_ptr<DeviceMatrix> adopt(DeviceCsr A) override
    {
        return std::make_unique<SimulatedMatrix>(lane_, std::move(A));
    }

    void run(sparse::Precision precision, const sparse::DeviceRequest::Run& job) override
    {
        lane_.queue([=, this, pass = *job.pass] {
            require_here(lane_.device, job.control, sizeof(sparse::Control));
            for (const sparse::Term& term : std::span(pass.terms).first(pass.term_count)) {
                require_here(lane_.device, term.vector, job.n * precision.bytes());
                require_here(lane_.device, term.is_weighted ? job.weights : term.vector,
                             job.n * precision.bytes());
            }
            test::run_pass(precision, {&pass, job.n, job.weights, job.control});
        });
    }

    void relax(sparse::Precision precision, const sparse::DeviceRequest::Relax& job) override
    {
        lane_.queue([=, this] {
            const Index span = std::min(job.A.rows, job.blocks.block_size + job.blocks.overlap);
            require_here(lane_.device, job.room, 3 * job.teams * span * precision.bytes());
            require_here(lane_.device, job.A.values, job.A.starts[job.A.rows] * precision.bytes());
            test::relax(precision, job);
        });
    }

private:
    const Lane& lane_;
};

} // namespace morse::gpu::simulated
