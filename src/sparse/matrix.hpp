// What a caller's handle holds: a stored matrix or a callback, of any precision, and its set-up.
#pragma once

#include <atomic>

#include "sparse/input.hpp"
#include "sparse/krylov/machine.hpp"
#include "sparse/plan.hpp"
#include "sparse/transform.hpp"

namespace morse::sparse {

using Callback = int (*)(void* context, char trans, const void* x, void* y);

/// One direction of a caller's function.
class CallbackMap final : public Map {
public:
    CallbackMap(const char* name, Callback function, void* context, char trans)
        : name_(name), function_(function), context_(context), trans_(trans)
    {
    }
    void apply(const void* x, void* y) override;

private:
    const char* name_;
    Callback function_;
    void* context_;
    char trans_;
};

class SparseMatrix : public Numbering {
public:
    SparseMatrix(Precision type, Index m, Index n) : precision(type), rows(m), cols(n) {}
    virtual ~SparseMatrix() = default;

    const Precision precision;
    const Index rows;
    const Index cols;

    virtual bool is_stored() const = 0;
    /// Whether it came in device arrays, as its new values then do.
    bool has_device_values = false;
    /// A call is using its set-up.
    std::atomic<bool> is_busy{false};
    /// The number of values that update() reads.
    virtual Index value_count() const = 0;
    virtual void update(const void* values) = 0;
    /// Y = A X or A^H X, in the caller's numbering.
    virtual void multiply(bool is_adjoint, Index count, const void* X, Index ldx, void* Y, Index ldy) = 0;
    /// The same matrix in another's numbering.
    virtual std::unique_ptr<Map> renumbered(const Permutation& numbering) = 0;

    /// Comes before all below, which need a square matrix with rows. Maps last until the next call for one of
    /// their kind.
    virtual void prepare(Switch reordering, bool is_for_gpu) = 0;
    virtual const Permutation& numbering() = 0;
    /// False only if it is known not to be.
    virtual bool may_be_hermitian() = 0;
    virtual std::vector<Choice> plan(Method method, const SetupOptions& setup) = 0;
    virtual Map& map(bool is_adjoint) = 0;
    virtual Map& preconditioner(const SetupOptions& setup, bool is_adjoint) = 0;
    /// A M, for the last preconditioner, which is diagonal. Null unless A is stored.
    virtual Map* weighted() { return nullptr; }
    virtual Map& relaxation(const Relaxation& blocks) = 0;

    /// Kept for its vectors.
    Machine& cpu_machine();

private:
    std::unique_ptr<Machine> cpu_machine_;
};

std::unique_ptr<SparseMatrix> make_stored_matrix(Precision precision, const Layout& layout, Index count,
                                                 const void* values);

enum class Structure : unsigned char { Unknown, Hermitian, Definite };

std::unique_ptr<SparseMatrix> make_callback_matrix(Precision precision, Index n, Callback function,
                                                   void* context, Structure structure);

} // namespace morse::sparse
