// The sparse solvers' primitives, on cuSPARSE and our kernels.
#pragma once

#include <cusparse.h>

#include "gpu/cuda/context.hpp"
#include "gpu/cuda/sparse_kernels.hpp"
#include "gpu/sparse.hpp"

namespace morse::gpu::cuda {

inline void check_sparse(cusparseStatus_t status, int line = __builtin_LINE())
{
    if (status == CUSPARSE_STATUS_ALLOC_FAILED) {
        throw std::bad_alloc();
    }
    if (status != CUSPARSE_STATUS_SUCCESS) {
        throw Fault(std::string("cuSPARSE: ") + cusparseGetErrorString(status) + ", at line " +
                    std::to_string(line));
    }
}

/// Owns one of cuSPARSE's descriptors.
template <class Handle, auto Destroy>
struct Descriptor {
    Descriptor() = default;
    ~Descriptor()
    {
        if (handle != nullptr) {
            Destroy(handle);
        }
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    Handle handle = nullptr;
};

class CudaMatrix final : public DeviceMatrix {
public:
    CudaMatrix(Device& device, CUcontext context, cusparseHandle_t library, DeviceCsr A)
        : device_(device), context_(context), library_(library), A_(std::move(A))
    {
        const Scope scope(context_);
        const cusparseIndexType_t indices = A_.has_wide_indices ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
        check_sparse(cusparseCreateCsr(&matrix_.handle, A_.rows, A_.cols, A_.entries, A_.starts.get(),
                                       A_.columns.get(), A_.values.get(), indices, indices,
                                       CUSPARSE_INDEX_BASE_ZERO, type()));
        // The values stand in until apply() has vectors.
        check_sparse(cusparseCreateDnVec(&x_.handle, A_.cols, A_.values.get(), type()));
        check_sparse(cusparseCreateDnVec(&y_.handle, A_.rows, A_.values.get(), type()));
    }

    void apply(sparse::StageKind kind, const void* x, void* y) override
    {
        using Kind = sparse::StageKind;
        const Scope scope(context_);
        check_sparse(cusparseDnVecSetValues(x_.handle, const_cast<void*>(x)));
        check_sparse(cusparseDnVecSetValues(y_.handle, y));
        if (kind == Kind::SolveLower || kind == Kind::SolveUpper) {
            solve(kind == Kind::SolveLower ? CUSPARSE_FILL_MODE_LOWER : CUSPARSE_FILL_MODE_UPPER);
        } else {
            multiply(scalar(kind == Kind::Subtract ? -1 : 1), scalar(kind == Kind::Multiply ? 0 : 1));
        }
    }

private:
    static constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

    cudaDataType type() const
    {
        if (A_.precision.is_complex) {
            return A_.precision.is_double ? CUDA_C_64F : CUDA_C_32F;
        }
        return A_.precision.is_double ? CUDA_R_64F : CUDA_R_32F;
    }

    /// -1, 0 or 1, as a real or a complex number.
    const void* scalar(int value) const
    {
        alignas(16) static constexpr double doubles[3][2] = {{-1, 0}, {0, 0}, {1, 0}};
        alignas(8) static constexpr float floats[3][2] = {{-1, 0}, {0, 0}, {1, 0}};
        return A_.precision.is_double ? static_cast<const void*>(doubles[value + 1]) : floats[value + 1];
    }

    void multiply(const void* alpha, const void* beta)
    {
        const auto call = [&](auto routine, auto* last) {
            check_sparse(routine(library_, plain, alpha, matrix_.handle, x_.handle, beta, y_.handle, type(),
                                 CUSPARSE_SPMV_ALG_DEFAULT, last));
        };
        if (!work_) {
            std::size_t bytes = 0;
            call(cusparseSpMV_bufferSize, &bytes);
            work_ = require_memory(device_, static_cast<Index>(bytes));
#if CUDA_VERSION >= 12040
            call(cusparseSpMV_preprocess, work_.get());
#endif
        }
        call(cusparseSpMV, work_.get());
    }

    void solve(cusparseFillMode_t triangle)
    {
        const auto call = [&](auto routine, auto*... last) {
            check_sparse(routine(library_, plain, scalar(1), matrix_.handle, x_.handle, y_.handle, type(),
                                 CUSPARSE_SPSV_ALG_DEFAULT, analysis_.handle, last...));
        };
        if (!is_analysed_) {
            cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
            check_sparse(cusparseSpMatSetAttribute(matrix_.handle, CUSPARSE_SPMAT_FILL_MODE, &triangle,
                                                   sizeof triangle));
            check_sparse(cusparseSpMatSetAttribute(matrix_.handle, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
                                                   sizeof diagonal));
            check_sparse(analysis_.handle == nullptr ? cusparseSpSV_createDescr(&analysis_.handle)
                                                     : CUSPARSE_STATUS_SUCCESS);
            std::size_t bytes = 0;
            call(cusparseSpSV_bufferSize, &bytes);
            // The solves read what the analysis leaves there.
            work_ = require_memory(device_, static_cast<Index>(bytes));
            call(cusparseSpSV_analysis, work_.get());
            is_analysed_ = true;
        }
        call(cusparseSpSV_solve);
    }

    Device& device_;
    CUcontext context_;
    cusparseHandle_t library_;
    DeviceCsr A_;
    DeviceMemory work_;
    Descriptor<cusparseSpMatDescr_t, cusparseDestroySpMat> matrix_;
    Descriptor<cusparseDnVecDescr_t, cusparseDestroyDnVec> x_;
    Descriptor<cusparseDnVecDescr_t, cusparseDestroyDnVec> y_;
    Descriptor<cusparseSpSVDescr_t, cusparseSpSV_destroyDescr> analysis_;
    bool is_analysed_ = false;
};

class CudaSparse final : public SparsePrimitives {
public:
    CudaSparse(Device& device, CUcontext context, cudaStream_t stream)
        : device_(device), context_(context), stream_(stream)
    {
        const Scope scope(context_);
        check_sparse(cusparseCreate(&library_));
        check_sparse(cusparseSetStream(library_, stream_));
    }

    std::unique_ptr<DeviceMatrix> adopt(DeviceCsr A) override
    {
        return std::make_unique<CudaMatrix>(device_, context_, library_, std::move(A));
    }

    void run(sparse::Precision precision, const sparse::DeviceRequest::Run& job) override
    {
        const Scope scope(context_);
        check(run_pass(stream_, precision, job));
    }

    void relax(sparse::Precision precision, const sparse::DeviceRequest::Relax& job) override
    {
        const Scope scope(context_);
        check(cudaMemsetAsync(job.z, 0, static_cast<std::size_t>(job.A.rows * precision.bytes()), stream_));
        check(cuda::relax(stream_, precision, job));
    }

private:
    Device& device_;
    CUcontext context_;
    cudaStream_t stream_;
    cusparseHandle_t library_ = nullptr;
};

} // namespace morse::gpu::cuda
