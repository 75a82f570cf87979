// The sparse solvers' side of the plug-in, and what it asks of the device layer.
#pragma once

#include "gpu/device.hpp"
#include "sparse/krylov/device.hpp"

namespace morse::gpu {

/// Compressed rows in a device's memory, with at least one entry. Pointers and indices have one width.
struct DeviceCsr {
    sparse::Precision precision;
    Index rows;
    Index cols;
    Index entries;
    bool has_wide_indices;
    DeviceMemory starts;
    DeviceMemory columns;
    DeviceMemory values;
};

/// It is used in one way: for products, or for one kind of solve.
class DeviceMatrix {
public:
    virtual ~DeviceMatrix() = default;
    /// May throw std::bad_alloc the first time.
    virtual void apply(sparse::StageKind kind, const void* x, void* y) = 0;
};

/// What one stream can queue.
class SparsePrimitives {
public:
    virtual ~SparsePrimitives() = default;

    virtual std::unique_ptr<DeviceMatrix> adopt(DeviceCsr A) = 0;
    virtual void run(sparse::Precision precision, const sparse::DeviceRequest::Run& job) = 0;
    virtual void relax(sparse::Precision precision, const sparse::DeviceRequest::Relax& job) = 0;
};

/// One stream serves all solves on a device, and lasts as long as the process.
struct SparseSite {
    explicit SparseSite(Device& opened)
        : device(opened), stream(device.make_stream(Stream::Kind::Normal)),
          primitives(stream->open_sparse(device))
    {
    }

    Device& device;
    std::unique_ptr<Stream> stream;
    std::unique_ptr<SparsePrimitives> primitives;
};

/// Does the job on the request's site. Throws a Fault, or std::bad_alloc.
void serve(const sparse::DeviceRequest& request);

/// Throws std::bad_alloc if it is refused.
DeviceMemory require_memory(Device& device, Index bytes);

} // namespace morse::gpu
