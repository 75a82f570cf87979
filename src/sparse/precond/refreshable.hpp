// What the preconditioners that we build have beyond the solvers' needs.
#pragma once

#include <memory>

#include "sparse/operator.hpp"

namespace morse::sparse {

template <class T>
class Refreshable : public Preconditioner<T> {
public:
    /// Takes new values on the same pattern, and keeps all that it can. A must outlive this.
    /// After a failure, the object is of no more use.
    virtual void refresh(const Csr<T>& A) = 0;
};

template <class T>
using Built = std::unique_ptr<Refreshable<T>>;

/// Thrown by a set-up. Whoever has renumbered the rows corrects `row`, and the last makes it a Failure.
struct ZeroPivot {
    const char* preconditioner;
    Index row;
};

} // namespace morse::sparse
