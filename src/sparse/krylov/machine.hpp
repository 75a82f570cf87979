// Where a solver's vectors live, and what runs its passes: the CPU or a GPU. Nothing here has a scalar type.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sparse/krylov/pass.hpp"
#include "sparse/operator.hpp"

namespace morse::sparse {

/// A real type takes the real part.
template <class T>
T narrowed(ComplexDouble x)
{
    if constexpr (is_complex<T>) {
        return T(x);
    } else {
        return static_cast<T>(x.real());
    }
}

/// A Csr of any precision.
struct CsrView {
    Index rows;
    Index cols;
    const Index* starts;
    const Column* columns;
    const void* values;

    template <class T>
    static CsrView of(const Csr<T>& A)
    {
        return {A.rows, A.cols, A.starts.data(), A.columns.data(), A.values.data()};
    }
};

/// Of block-asynchronous Jacobi.
struct Relaxation {
    Index block_size;
    Index overlap;
    int sweeps;
};

/// A Recipe of any precision.
struct RecipeView {
    std::vector<CsrView> matrices;
    std::vector<Stage<double>> stages;
    std::shared_ptr<void> owner;
    std::optional<Relaxation> relaxation = std::nullopt; ///< With the one matrix, in place of stages.
};

/// A square linear map on the host's vectors: a matrix, a preconditioner or a callback.
class Map {
public:
    virtual ~Map() = default;

    virtual void apply(const void* x, void* y) = 0;
    /// Those of a stored matrix, which also has multiply_rows(). Otherwise -1.
    virtual Index entries() const { return -1; }
    /// As Operator's.
    virtual void multiply_rows(Index /*first*/, Index /*count*/, const void* /*x*/,
                               void* /*y*/) const noexcept
    {
    }
    /// As Preconditioner's.
    virtual const void* diagonal() const { return nullptr; }
    virtual RecipeView recipe() const { return {}; }

    /// Its product with the diagonal preconditioner in use, if that is stored too.
    Map* weighted = nullptr;
    /// What a GPU has made of it.
    std::shared_ptr<void> on_device;
};

/// Adjacent vectors.
struct Columns {
    void* data = nullptr;
    Index count = 0;
};

/// Copies between the caller's numbering of the unknowns and the solver's.
class Numbering {
public:
    virtual void to_internal(const void* from, void* to) = 0;
    virtual void from_internal(const void* from, void* to) = 0;

protected:
    ~Numbering() = default;
};

/// Work is done in the order given, and maybe later.
class Machine {
public:
    Machine(Precision type, Index length)
        : precision(type), n(length), stride(round_up(length, 32) + (length < 256 ? 0 : 16))
    {
    }
    virtual ~Machine() = default;

    const Precision precision;
    const Index n;
    const Index
        stride; ///< From one of some Columns to the next. No power of two, which would thrash a cache.

    /// Room for so many vectors, which hold anything.
    virtual std::shared_ptr<void> allocate(Index count) = 0;
    /// Between a vector and one of the caller's.
    virtual void load(const void* from, void* to) = 0;
    virtual void store(const void* from, void* to) = 0;

    /// Gives the diagonal of weighted terms.
    virtual void weigh_by(Map& M) = 0;
    /// `A` is for its product.
    virtual void run(const Pass& pass, Map* A) = 0;
    /// Y = A X.
    virtual void apply(Map& A, const Columns& X, void* Y) = 0;

    /// G = X^H [Y Z], column-major. Z may be empty.
    virtual void gram(const Columns& X, const Columns& Y, const Columns& Z, ComplexDouble* G) = 0;
    /// Y = X C or, if it `adds`, Y + X C. Y may overlap X.
    virtual void mix(const Columns& X, const ComplexDouble* C, const Columns& Y, bool adds) = 0;

    virtual void start(const Watch& watch) = 0;
    /// These two wait for all work.
    virtual const Watch& watch() = 0;
    virtual const Number* registers(int count) = 0;
    /// The short iterations that should pass between two waits.
    virtual int lag() const = 0;

    /// Vectors that earlier solves have left, since touching fresh memory is slow.
    std::vector<std::shared_ptr<void>> spare_vectors;

protected:
    bool overlap(const Columns& X, const Columns& Y) const
    {
        const auto is_before = [&](const Columns& a, const Columns& b) {
            const auto bytes = static_cast<std::uintptr_t>(a.count * stride * precision.bytes());
            return reinterpret_cast<std::uintptr_t>(a.data) + bytes <=
                   reinterpret_cast<std::uintptr_t>(b.data);
        };
        return !is_before(X, Y) && !is_before(Y, X);
    }
};

std::unique_ptr<Machine> make_cpu_machine(Precision precision, Index n, Numbering& numbering);
/// On the device that holds this address, or else the first.
std::unique_ptr<Machine> make_gpu_machine(Precision precision, Index n, const void* address);
/// A copy of an array that is on a device.
Array<std::byte> fetch_from_device(const void* address, Index bytes);

/// Y = A X for a stored matrix, on the CPU's threads. Distances are in bytes.
void multiply_stored(const Map& A, Index rows, Index element_bytes, Index count, const void* X,
                     Index x_distance, void* Y, Index y_distance);

} // namespace morse::sparse
