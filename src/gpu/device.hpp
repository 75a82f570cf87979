// All that the executor asks of a GPU. CUDA provides it in cuda/, and the tests provide a simulated one.
#pragma once

#include <memory>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "lapack/pivots.hpp"
#include "runtime/gpu_bits.hpp"
#include "runtime/gpu_plugin.hpp"

namespace morse::gpu {

using lapack::Pivot;

/// Any call may throw this. The device is of no further use.
struct Fault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

enum class Side : unsigned char { Left, Right };

/// Which elements assign() copies, and what becomes of the others.
struct Fill {
    enum Rest : unsigned char { Kept, Zeroed };
    enum Diagonal : unsigned char { Copied, One, RealPart };
    static constexpr Index all = Index{1} << 40;

    Index below = all; ///< Diagonals, as in a Band.
    Index above = all;
    Rest rest = Kept;
    Diagonal diagonal = Copied;
};

/// Operations that a stream queues, on views of device memory that are not empty. Unless it says otherwise,
/// an output is column-major, and an input is column-major, transposed or adjoint: what BLAS can name.
template <class T>
class Primitives {
public:
    using In = Matrix<const T>;
    using Out = Matrix<T>;

    virtual void gemm(T alpha, const In& A, const In& B, T beta, const Out& C) = 0;
    /// syrk, or with a B syr2k. The factors are both column-major, or both mirrored as `symmetry` says.
    virtual void syrk(Symmetry symmetry, Uplo uplo, T alpha, const In& A, const In* B, T beta,
                      const Out& C) = 0;
    virtual void trmm(Side side, Uplo uplo, Diag diag, T alpha, const In& A, const Out& B) = 0;
    virtual void trsm(Side side, Uplo uplo, Diag diag, T alpha, const In& A, const Out& B) = 0;

    /// B = A, both with any strides.
    virtual void assign(const In& A, const Out& B, const Fill& fill) = 0;
    /// As lapack::laswp, where A, of any strides, and the pivots both start at row `top`.
    virtual void laswp(const Out& A, Index top, const Vector<const Pivot>& ipiv,
                       lapack::Direction direction) = 0;
    /// Leaves the index, from 1, of the first zero on the diagonal, or 0, in pinned memory.
    virtual void find_zero_on_diagonal(const In& A, int* index) = 0;

    /// Leaves LAPACK's info in pinned memory.
    virtual void potrf(Uplo uplo, const Out& A, int* info) = 0;
    /// These take matrices that are not wide. A starts at row `top`, as the pivots count.
    virtual void getrf(const Out& A, Index top, Pivot* ipiv) = 0;
    virtual void geqrf(const Out& A, T* tau) = 0;

    /// The largest matrices that the leaves below factor.
    struct Leaves {
        Index lu_rows;
        Index lu_cols;
        Index qr_rows;
        Index qr_cols;
    };
    virtual Leaves leaves() const = 0;
    /// As getrf for `count` columns from number `first` on. It swaps the rows of the others, and makes the
    /// top rows of those to the right part of U.
    virtual void lu_leaf(const Out& A, Index first, Index count, Index top, Pivot* ipiv) = 0;
    /// As geqrf, with Q = I - V F V^H also written out in full.
    virtual void qr_leaf(const Out& A, T* tau, const Out& V, const Out& F) = 0;

    /// Each column of A holds a matrix of order n, and that of X gets its inverse, or if it is singular its
    /// LU factors. X may be A.
    virtual void invert(Index n, const In& A, const Out& X, int* info, std::span<std::byte> work) = 0;

protected:
    ~Primitives() = default;
};

/// The bytes of `work` for Primitives::invert: for each matrix, its factors, pivots, a status and two
/// addresses.
constexpr Index inversion_work_size(Index n, Index count, Index element_size)
{
    return count * (n * n * element_size + 2 * Index{sizeof(void*)} + (n + 1) * Index{sizeof(Pivot)});
}

class Device;
class SparsePrimitives;

/// Runs what it is given in order, and in no order with other streams. One thread uses it at a time.
class Stream {
public:
    enum class Kind : unsigned char { Transfer, Normal, Urgent };
    /// The most marks that may be unreached.
    static constexpr Index most_marks = 32;

    virtual ~Stream() = default;

    /// Copies `lines` runs of `bytes`, between the host and the device.
    virtual void copy(void* to, Index to_pitch, const void* from, Index from_pitch, Index bytes,
                      Index lines) = 0;
    virtual void finish() = 0;

    /// Any stream has these. C is not empty, and the bits past its last column are lost.
    virtual void run_bits(runtime::BitKernel kernel, const bits::In& A, const bits::In& B,
                          const bits::Out& C) = 0;

    /// Returns a number for all that is queued so far. They count from 1.
    virtual Index mark() = 0;
    virtual bool has_reached(Index mark) = 0;
    /// Holds back what follows until another stream of this device has reached its mark.
    virtual void wait_for(Stream& other, Index mark) = 0;

    virtual std::unique_ptr<SparsePrimitives> open_sparse(Device& device) = 0;

    /// A transfer stream has none.
    template <class T>
    Primitives<T>& primitives() const
    {
        return *std::get<Primitives<T>*>(primitives_);
    }

protected:
    std::tuple<Primitives<float>*, Primitives<double>*, Primitives<ComplexFloat>*, Primitives<ComplexDouble>*>
        primitives_;
};

/// Any thread may call it. Memory that is refused is null.
class Device {
public:
    virtual ~Device() = default;

    virtual runtime::GpuProperties properties() const = 0;
    /// False if the host has reset it, which destroys all that we made.
    virtual bool is_intact() = 0;
    /// Waits for all its work, the host's own too.
    virtual void finish() = 0;
    virtual std::unique_ptr<Stream> make_stream(Stream::Kind kind) = 0;

    virtual Index free_memory() = 0;
    virtual void* allocate(Index bytes) = 0;
    /// No stream may still use it.
    virtual void release(void* memory) noexcept = 0;
    /// Host memory that every device can reach. It is kept for good.
    virtual void* allocate_pinned(Index bytes) = 0;
};

/// The plug-in's device layer defines these three.
int device_count();
std::unique_ptr<Device> open_device(int ordinal);
/// The ordinal of the device in whose memory an address lies, or -1.
int device_holding(const void* address);

struct Release {
    Device* device;
    void operator()(std::byte* memory) const { device->release(memory); }
};
using DeviceMemory = std::unique_ptr<std::byte, Release>;

inline DeviceMemory allocate(Device& device, Index bytes)
{
    return {static_cast<std::byte*>(device.allocate(bytes)), {&device}};
}

} // namespace morse::gpu
