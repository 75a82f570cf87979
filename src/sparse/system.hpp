// A square matrix, with all that has been set up to solve with it.
#pragma once

#include <optional>

#include "sparse/plan.hpp"
#include "sparse/precond/refreshable.hpp"
#include "sparse/transform.hpp"

namespace morse::sparse {

/// It may renumber the unknowns, rows and columns alike. Everything that it hands out is in that numbering,
/// and is made when first asked for.
template <class T>
class System {
public:
    /// A has at least one row, is finite, and outlives this.
    System(const Csr<T>& A, Switch reordering);
    System(const System&) = delete;
    System& operator=(const System&) = delete;
    ~System();

    /// A's values have changed.
    void refresh();

    const Csr<T>& csr();
    const Operator<T>& op();
    const Operator<T>& adjoint();
    const Permutation& renumbering() const { return renumbering_; }
    void to_internal(const T* x, T* internal) const;
    void from_internal(const T* internal, T* x) const;
    bool is_hermitian() { return survey().hermitian; }

    /// Not for Automatic, None or Callback. It lasts until the next call, which reuses it if it can.
    Preconditioner<T>& preconditioner(const SetupOptions& options);
    std::vector<Choice> plan(Method method, const SetupOptions& options);

private:
    const Survey& survey();
    void refresh_preconditioner();

    const Csr<T>& given_;
    Permutation renumbering_;
    Csr<T> renumbered_;
    bool is_renumbered_stale_ = true;
    std::optional<Survey> survey_;
    std::unique_ptr<Operator<T>> stored_;
    std::unique_ptr<Operator<T>> adjoint_;
    Built<T> preconditioner_;
    SetupOptions built_for_;
    bool is_preconditioner_stale_ = false;
};

} // namespace morse::sparse
