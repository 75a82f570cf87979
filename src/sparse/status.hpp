// How a sparse routine ends.
#pragma once

namespace morse::sparse {

/// The values are those of morse_sparse.h.
enum class Status : unsigned char {
    Success,
    IterationLimit,
    Breakdown,
    Stagnation,
    Divergence,
    ZeroPivot,
    NotFinite,
    Stopped,
    BadIndex,
    BadArgument,
    NoMemory,
    CallbackFailed,
    GpuFailed,
};

/// What this folder throws, beside std::bad_alloc. Never from inside a parallel loop.
struct Failure {
    Status status = Status::Success;
    char message[240] = "";
};

/// Messages are as for printf, with no full stop. They count rows and columns from 0.
[[gnu::format(printf, 2, 3)]] Failure failure(Status status, const char* format, ...);

} // namespace morse::sparse
