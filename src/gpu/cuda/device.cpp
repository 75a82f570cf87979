// The device layer on CUDA. Devices and streams last as long as the process, so nothing here is destroyed.
#include <array>
#include <cstdio>

#include "gpu/cuda/bits.hpp"
#include "gpu/cuda/primitives.hpp"
#include "gpu/cuda/sparse.hpp"

namespace morse::gpu {
namespace cuda {
namespace {

class CudaStream final : public Stream {
public:
    CudaStream(const Channel& channel, Kind kind)
        : channel_(channel), typed_(channel_, channel_, channel_, channel_)
    {
        const Scope scope(channel_.context);
        int least = 0;
        int greatest = 0;
        check(cudaDeviceGetStreamPriorityRange(&least, &greatest));
        // A blocking stream would wait for the host's default stream, and hold it up.
        check(cudaStreamCreateWithPriority(&channel_.stream, cudaStreamNonBlocking,
                                           kind == Kind::Normal ? least : greatest));
        if (kind != Kind::Transfer) {
            channel_.open_libraries();
        }
        primitives_ = std::apply([](auto&... each) { return std::tuple(&each...); }, typed_);
    }

    void copy(void* to, Index to_pitch, const void* from, Index from_pitch, Index bytes, Index lines) override
    {
        const Scope scope(channel_.context);
        const auto size = [](Index count) { return static_cast<std::size_t>(count); };
        // A pitch has an upper limit.
        if (std::max(to_pitch, from_pitch) > std::numeric_limits<int>::max()) {
            for (Index line = 0; line < lines; ++line) {
                check(cudaMemcpyAsync(static_cast<std::byte*>(to) + line * to_pitch,
                                      static_cast<const std::byte*>(from) + line * from_pitch, size(bytes),
                                      cudaMemcpyDefault, channel_.stream));
            }
            return;
        }
        check(cudaMemcpy2DAsync(to, size(to_pitch), from, size(from_pitch), size(bytes), size(lines),
                                cudaMemcpyDefault, channel_.stream));
    }

    std::unique_ptr<SparsePrimitives> open_sparse(Device& device) override
    {
        return std::make_unique<CudaSparse>(device, channel_.context, channel_.stream);
    }

    void finish() override
    {
        const Scope scope(channel_.context);
        check(cudaStreamSynchronize(channel_.stream));
    }

    void run_bits(runtime::BitKernel kernel, const bits::In& A, const bits::In& B,
                  const bits::Out& C) override
    {
        const Scope scope(channel_.context);
        check(cuda::run_bits(channel_.stream, kernel, A, B, C));
    }

    Index mark() override
    {
        const Scope scope(channel_.context);
        cudaEvent_t& event = event_of(++marks_);
        check(event == nullptr ? cudaEventCreateWithFlags(&event, cudaEventDisableTiming) : cudaSuccess);
        check(cudaEventRecord(event, channel_.stream));
        return marks_;
    }

    bool has_reached(Index mark) override
    {
        const Scope scope(channel_.context);
        const cudaError_t status = cudaEventQuery(event_of(mark));
        check(status == cudaErrorNotReady ? cudaSuccess : status);
        return status == cudaSuccess;
    }

    void wait_for(Stream& other, Index mark) override
    {
        const Scope scope(channel_.context);
        check(cudaStreamWaitEvent(channel_.stream, static_cast<CudaStream&>(other).event_of(mark),
                                  cudaEventWaitDefault));
    }

private:
    cudaEvent_t& event_of(Index mark) { return events_[static_cast<std::size_t>(mark % most_marks)]; }

    Channel channel_;
    std::tuple<CudaPrimitives<float>, CudaPrimitives<double>, CudaPrimitives<ComplexFloat>,
               CudaPrimitives<ComplexDouble>>
        typed_;
    std::array<cudaEvent_t, most_marks> events_ = {};
    Index marks_ = 0;
};

/// It shares the primary context with the host, whose device pointers are then valid here.
class CudaDevice final : public Device {
public:
    explicit CudaDevice(int ordinal)
    {
        // With these, the libraries would compute in less than the precision that was asked for.
        for (const char* name :
             {"NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION", "CUBLAS_EMULATE_DOUBLE_PRECISION"}) {
            if (const char* value = std::getenv(name);
                value != nullptr && std::strtol(value, nullptr, 10) != 0) {
                throw Fault(std::string(name) + " is set");
            }
        }
        check(cuDeviceGet(&device_, ordinal));
        if (attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) < 8) {
            throw Fault("the device's compute capability is below 8.0");
        }
        check(cuDevicePrimaryCtxRetain(&own_.context, device_));
        check(cuCtxGetId(own_.context, &context_id_));
        own_.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);

        std::size_t memory = 0;
        check(cuDeviceTotalMem(&memory, device_));
        check(cuDeviceGetName(properties_.name, sizeof properties_.name, device_));
        properties_.memory = static_cast<Index>(memory);
        // A multiprocessor does 64 or 128 products a cycle in single precision. Where double precision has
        // half that rate, it also has matrix units, which double it.
        const int ratio = attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
        const bool has_narrow_units = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) == 8 &&
                                      attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) == 0;
        properties_.single_rate = (has_narrow_units ? 128e-6 : 256e-6) * own_.multiprocessors *
                                  attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
        properties_.double_rate = properties_.single_rate / (ratio <= 2 ? 1 : ratio);

        const Scope scope(own_.context);
        check(cudaStreamCreateWithFlags(&own_.stream, cudaStreamNonBlocking));
        cudaMemPoolProps pool{};
        pool.allocType = cudaMemAllocationTypePinned;
        pool.location = {cudaMemLocationTypeDevice, ordinal};
        check(cudaMemPoolCreate(&own_.pool, &pool));
        // So much is kept between calls, since mapping memory is slow.
        std::uint64_t kept = memory / 8;
        check(cudaMemPoolSetAttribute(own_.pool, cudaMemPoolAttrReleaseThreshold, &kept));
    }

    runtime::GpuProperties properties() const override { return properties_; }

    bool is_intact() override
    {
        unsigned long long id = 0;
        return cuCtxGetId(own_.context, &id) == CUDA_SUCCESS && id == context_id_;
    }

    void finish() override
    {
        const Scope scope(own_.context);
        check(cudaDeviceSynchronize());
    }

    std::unique_ptr<Stream> make_stream(Stream::Kind kind) override
    {
        return std::make_unique<CudaStream>(own_, kind);
    }

    Index free_memory() override
    {
        const Scope scope(own_.context);
        std::size_t unused = 0;
        std::size_t total = 0;
        std::uint64_t reserved = 0;
        std::uint64_t used = 0;
        check(cudaMemGetInfo(&unused, &total));
        check(cudaMemPoolGetAttribute(own_.pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
        check(cudaMemPoolGetAttribute(own_.pool, cudaMemPoolAttrUsedMemCurrent, &used));
        // The libraries load their kernels, and cuSOLVER takes its work, in mid-call.
        constexpr Index margin = Index{512} << 20;
        return std::max<Index>(0, static_cast<Index>(unused + reserved - used) - margin);
    }

    void* allocate(Index bytes) override
    {
        const Scope scope(own_.context);
        void* memory = nullptr;
        const cudaError_t status =
            cudaMallocFromPoolAsync(&memory, static_cast<std::size_t>(bytes), own_.pool, own_.stream);
        check(status == cudaErrorMemoryAllocation ? cudaSuccess : status);
        // Other streams may use it once this one has passed the allocation.
        check(cudaStreamSynchronize(own_.stream));
        return status == cudaSuccess ? memory : nullptr;
    }

    void release(void* memory) noexcept override
    {
        try {
            if (is_intact()) {
                const Scope scope(own_.context);
                check(cudaFreeAsync(memory, own_.stream));
                // The pool returns what it may not keep when a stream is waited for.
                check(cudaStreamSynchronize(own_.stream));
            }
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the next call meets the same fault.
        }
    }

    void* allocate_pinned(Index bytes) override
    {
        const Scope scope(own_.context);
        void* memory = nullptr;
        return cudaHostAlloc(&memory, static_cast<std::size_t>(bytes),
                             cudaHostAllocPortable | cudaHostAllocMapped) == cudaSuccess
                   ? memory
                   : nullptr;
    }

private:
    int attribute(CUdevice_attribute which) const
    {
        int value = 0;
        check(cuDeviceGetAttribute(&value, which, device_));
        return value;
    }

    CUdevice device_ = 0;
    Channel own_{};
    unsigned long long context_id_ = 0;
    runtime::GpuProperties properties_{};
};

} // namespace
} // namespace cuda

int device_count()
{
    cuda::check(cuInit(0));
    int count = 0;
    cuda::check(cuDeviceGetCount(&count));
    return count;
}

std::unique_ptr<Device> open_device(int ordinal)
{
    return std::make_unique<cuda::CudaDevice>(ordinal);
}

int device_holding(const void* address)
{
    const auto pointer = reinterpret_cast<CUdeviceptr>(address);
    CUmemorytype type{};
    int ordinal = -1;
    const bool is_known =
        cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer) == CUDA_SUCCESS &&
        cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, pointer) == CUDA_SUCCESS;
    return is_known && type == CU_MEMORYTYPE_DEVICE ? ordinal : -1;
}

} // namespace morse::gpu
