// What the sparse solvers ask of the GPU plug-in.
#pragma once

#include <variant>

#include "sparse/krylov/machine.hpp"

namespace morse::gpu {
struct SparseSite;
class DeviceMatrix;
} // namespace morse::gpu

namespace morse::sparse {

using StageKind = Stage<double>::Kind;

/// What the passes of one solve share, in the device's memory.
struct Control {
    /// The blocks of a pass's kernel. Their number follows from n alone, and so does the order of sums.
    static constexpr int most_blocks = 512;

    Watch watch;
    unsigned finished_blocks;
    Number registers[register_count];
    Number block_sums[Pass::most_terms][most_blocks];
};

/// Work is queued, except that a copy to or from the host, and a release, wait for all before them.
struct DeviceRequest {
    /// Sets `site` to the device that holds the address, or else the first. Waits for the host's own work.
    struct Choose {
        const void* address;
    };
    struct Allocate {
        Index bytes;
        void** memory;
    };
    struct Release {
        void* memory;
    };
    /// At least one side is on the device. If both are, it holds elements of the precision.
    struct Copy {
        const void* from;
        void* to;
        Index bytes;
    };
    /// Takes a matrix from the host.
    struct Upload {
        CsrView A;
        gpu::DeviceMatrix** made;
    };
    struct Discard {
        gpu::DeviceMatrix* A;
    };
    struct Apply {
        gpu::DeviceMatrix* A;
        StageKind kind;
        const void* x;
        void* y;
    };
    /// A pass without its product.
    struct Run {
        const Pass* pass;
        Index n;
        const void* weights;
        Control* control;
    };
    /// As AsyncJacobi, on device arrays. Each of `teams` has three blocks with their overlap in `room`.
    struct Relax {
        CsrView A;
        Relaxation blocks;
        const void* r;
        void* z;
        void* room;
        Index teams;
    };
    /// small = X^H Y, or Y = X small, or Y += X small. The small matrix is contiguous.
    struct Multiply {
        enum Kind : unsigned char { Gram, Mix, AddMix };
        Kind kind;
        Index n;
        Index stride;
        Columns X;
        Columns Y;
        void* small;
    };

    gpu::SparseSite* site;
    Precision precision;
    std::variant<Choose, Allocate, Release, Copy, Upload, Discard, Apply, Run, Relax, Multiply> job;
};

} // namespace morse::sparse
