#include "sparse/matrix.hpp"

#include <cstring>

#include "sparse/krylov/async_jacobi.hpp"
#include "sparse/sliced.hpp"
#include "sparse/system.hpp"

namespace morse::sparse {
namespace {

/// A matrix for the CPU, for a GPU, or for both.
template <class T>
class StoredMap final : public Map {
public:
    StoredMap(const Csr<T>& A, bool is_adjoint) : A_(&A), is_adjoint_(is_adjoint) {}
    explicit StoredMap(Csr<T>&& A) : own_(std::move(A)), A_(&own_) {}

    /// Gives it the CPU's form.
    StoredMap& with(const Operator<T>& op)
    {
        op_ = &op;
        return *this;
    }
    StoredMap& with_own_form()
    {
        if (!own_op_) {
            own_op_ = is_adjoint_ ? store(adjoint_of(*A_)) : store(*A_);
        }
        return with(*own_op_);
    }
    /// The CPU then multiplies by A times these.
    void weigh_columns(const T* weights)
    {
        own_op_ = store_weighted(*A_, weights);
        with(*own_op_);
    }

    void apply(const void* x, void* y) override
    {
        multiply_stored(*this, A_->rows, sizeof(T), 1, x, 0, y, 0);
    }
    Index entries() const override { return entries_; }
    void multiply_rows(Index first, Index count, const void* x, void* y) const noexcept override
    {
        op_->multiply_rows(first, count, static_cast<const T*>(x), static_cast<T*>(y));
    }

    RecipeView recipe() const override
    {
        const auto adjoint = is_adjoint_ ? std::make_shared<Csr<T>>(adjoint_of(*A_)) : nullptr;
        return {{CsrView::of(is_adjoint_ ? *adjoint : *A_)}, {{Stage<double>::Multiply, 0, 0, 1}}, adjoint};
    }

private:
    Csr<T> own_;
    const Csr<T>* A_;
    Index entries_ = A_->nonzeros();
    bool is_adjoint_ = false;
    std::unique_ptr<Operator<T>> own_op_;
    const Operator<T>* op_ = nullptr;
};

template <class T>
class PreconditionerMap final : public Map {
public:
    PreconditionerMap(const SetupOptions& options, bool is_adjoint) : setup(options), is_adjoint_(is_adjoint)
    {
    }

    void apply(const void* x, void* y) override
    {
        if (is_adjoint_) {
            M->apply_adjoint(static_cast<const T*>(x), static_cast<T*>(y));
        } else {
            M->apply(static_cast<const T*>(x), static_cast<T*>(y));
        }
    }
    const void* diagonal() const override { return is_adjoint_ ? nullptr : M->diagonal(); }

    RecipeView recipe() const override
    {
        const auto typed = std::make_shared<Recipe<T>>(is_adjoint_ ? Recipe<T>() : M->recipe());
        RecipeView view{{}, {}, typed};
        for (const Csr<T>& matrix : typed->matrices) {
            view.matrices.push_back(CsrView::of(matrix));
        }
        for (const Stage<T>& stage : typed->stages) {
            view.stages.push_back(
                {static_cast<Stage<double>::Kind>(stage.kind), stage.matrix, stage.from, stage.to});
        }
        return view;
    }

    const SetupOptions setup;
    Preconditioner<T>* M = nullptr;

private:
    bool is_adjoint_;
};

template <class T>
class StoredMatrix final : public SparseMatrix {
public:
    StoredMatrix(const Layout& layout, Index count, const void* values)
        : SparseMatrix(Precision::of<T>(), layout.rows, layout.cols), A_{rows, cols, {}, {}, {}},
          assembly_(layout, count, A_.starts, A_.columns)
    {
        A_.values = assembly_.gather(A_, static_cast<const T*>(values));
    }

    bool is_stored() const override { return true; }
    Index value_count() const override { return assembly_.count(); }

    void update(const void* values) override
    {
        A_.values = assembly_.gather(A_, static_cast<const T*>(values));
        forget_maps();
        if (system_) {
            system_->refresh();
        }
    }

    void multiply(bool is_adjoint, Index count, const void* X, Index ldx, void* Y, Index ldy) override
    {
        constexpr Index size = sizeof(T);
        auto& plain = sides_[is_adjoint].plain;
        if (!plain) {
            plain.emplace(A_, is_adjoint);
        }
        multiply_stored(plain->with_own_form(), is_adjoint ? cols : rows, size, count, X, ldx * size, Y,
                        ldy * size);
    }

    std::unique_ptr<Map> renumbered(const Permutation& numbering) override
    {
        auto made = numbering.is_identity()
                        ? std::make_unique<StoredMap<T>>(A_, false)
                        : std::make_unique<StoredMap<T>>(permuted(A_, numbering, numbering));
        made->with_own_form();
        return made;
    }

    void prepare(Switch reordering, bool is_for_gpu) override
    {
        if (!system_ || reordering != reordering_) {
            forget_maps();
            system_.emplace(A_, reordering);
            reordering_ = reordering;
        }
        is_for_gpu_ = is_for_gpu;
    }

    void to_internal(const void* from, void* to) override
    {
        system().to_internal(static_cast<const T*>(from), static_cast<T*>(to));
    }
    void from_internal(const void* from, void* to) override
    {
        system().from_internal(static_cast<const T*>(from), static_cast<T*>(to));
    }
    const Permutation& numbering() override { return system().renumbering(); }
    bool may_be_hermitian() override { return system().is_hermitian(); }
    std::vector<Choice> plan(Method method, const SetupOptions& setup) override
    {
        return system().plan(method, setup);
    }

    Map& map(bool is_adjoint) override
    {
        auto& internal = sides_[is_adjoint].internal;
        if (!internal) {
            internal.emplace(system().csr(), is_adjoint);
        }
        return is_for_gpu_ ? *internal : internal->with(is_adjoint ? system().adjoint() : system().op());
    }

    Map& preconditioner(const SetupOptions& setup, bool is_adjoint) override
    {
        auto& kept = sides_[is_adjoint].preconditioner;
        if (!kept || kept->setup != setup) {
            kept.emplace(setup, is_adjoint);
            if (!is_adjoint) {
                weighted_.reset();
            }
        }
        kept->M = &system().preconditioner(setup);
        return *kept;
    }

    Map* weighted() override
    {
        if (!weighted_) {
            const T* weights =
                sides_[0].preconditioner->M->diagonal(); // NOLINT(bugprone-unchecked-optional-access)
            auto made = std::make_unique<StoredMap<T>>(system().csr(), false);
            made->weigh_columns(weights);
            weighted_ = std::move(made);
        }
        return weighted_.get();
    }

    Map& relaxation(const Relaxation& blocks) override
    {
        return relaxation_.emplace(system().csr(), numbering(), blocks);
    }

private:
    /// For the matrix, or for its adjoint.
    struct Side {
        std::optional<StoredMap<T>> plain;
        std::optional<StoredMap<T>> internal;
        std::optional<PreconditionerMap<T>> preconditioner;
    };

    System<T>& system() { return system_.value(); } // NOLINT(bugprone-unchecked-optional-access)

    void forget_maps()
    {
        for (Side& side : sides_) {
            side.plain.reset();
            side.internal.reset();
            side.preconditioner.reset();
        }
        weighted_.reset();
        relaxation_.reset();
    }

    Csr<T> A_;
    Assembly assembly_;
    std::optional<System<T>> system_;
    Switch reordering_ = Switch::Automatic;
    bool is_for_gpu_ = false;
    Side sides_[2];
    std::unique_ptr<StoredMap<T>> weighted_;
    std::optional<AsyncJacobi<T>> relaxation_;
};

class CallbackMatrix final : public SparseMatrix {
public:
    CallbackMatrix(Precision type, Index n, Callback function, void* context, Structure structure)
        : SparseMatrix(type, n, n), structure_(structure), map_("operator", function, context, 'N'),
          adjoint_("operator", function, context, structure == Structure::Unknown ? 'C' : 'N')
    {
    }

    bool is_stored() const override { return false; }
    Index value_count() const override { throw needs_entries("new values need"); }
    void update(const void* /*values*/) override { throw needs_entries("new values need"); }

    void multiply(bool is_adjoint, Index count, const void* X, Index ldx, void* Y, Index ldy) override
    {
        for (Index j = 0; j < count; ++j) {
            map(is_adjoint)
                .apply(static_cast<const std::byte*>(X) + j * ldx * precision.bytes(),
                       static_cast<std::byte*>(Y) + j * ldy * precision.bytes());
        }
    }

    std::unique_ptr<Map> renumbered(const Permutation& /*identity*/) override
    {
        return std::make_unique<CallbackMap>(map_);
    }
    void prepare(Switch /*reordering*/, bool /*is_for_gpu*/) override {}
    void to_internal(const void* from, void* to) override
    {
        std::memcpy(to, from, static_cast<std::size_t>(rows * precision.bytes()));
    }
    void from_internal(const void* from, void* to) override { to_internal(from, to); }
    const Permutation& numbering() override { return identity_; }
    bool may_be_hermitian() override { return true; }

    std::vector<Choice> plan(Method method, const SetupOptions& setup) override
    {
        Choice first{method, setup};
        if (setup.precond == Precond::Automatic) {
            first.setup.precond = method == Method::Jacobi ? Precond::Jacobi : Precond::None;
        }
        if (method != Method::Automatic) {
            return {first};
        }
        const Choice last{Method::Gmres, first.setup};
        first.method = structure_ == Structure::Definite    ? Method::Cg
                       : structure_ == Structure::Hermitian ? Method::Minres
                                                            : Method::Bicgstab;
        return {first, last};
    }

    Map& map(bool is_adjoint) override { return is_adjoint ? adjoint_ : map_; }
    Map& preconditioner(const SetupOptions& /*setup*/, bool /*is_adjoint*/) override
    {
        throw needs_entries("this preconditioner needs");
    }
    Map& relaxation(const Relaxation& /*blocks*/) override
    {
        throw needs_entries("asynchronous Jacobi needs");
    }

private:
    static Failure needs_entries(const char* who)
    {
        return failure(Status::BadArgument, "%s a stored matrix, not a callback", who);
    }

    Structure structure_;
    CallbackMap map_;
    CallbackMap adjoint_;
    Permutation identity_;
};

} // namespace

void CallbackMap::apply(const void* x, void* y)
{
    int status = 0;
    try {
        status = function_(context_, trans_, x, y);
    } catch (const std::exception& error) {
        throw failure(Status::CallbackFailed, "the %s's callback threw an exception: %s", name_,
                      error.what());
    }
    if (status != 0) {
        throw failure(Status::CallbackFailed, "the %s's callback returned %d for trans = '%c'", name_, status,
                      trans_);
    }
}

Machine& SparseMatrix::cpu_machine()
{
    if (!cpu_machine_) {
        cpu_machine_ = make_cpu_machine(precision, rows, *this);
    }
    return *cpu_machine_;
}

std::unique_ptr<SparseMatrix> make_stored_matrix(Precision precision, const Layout& layout, Index count,
                                                 const void* values)
{
    return precision.visit([&]<class T>(T /*type*/) -> std::unique_ptr<SparseMatrix> {
        return std::make_unique<StoredMatrix<T>>(layout, count, values);
    });
}

std::unique_ptr<SparseMatrix> make_callback_matrix(Precision precision, Index n, Callback function,
                                                   void* context, Structure structure)
{
    return std::make_unique<CallbackMatrix>(precision, n, function, context, structure);
}

} // namespace morse::sparse
