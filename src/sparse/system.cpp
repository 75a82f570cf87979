#include "sparse/system.hpp"

#include "sparse/ordering.hpp"
#include "sparse/pieces.hpp"
#include "sparse/precond/choose.hpp"
#include "sparse/sliced.hpp"
#include "sparse/status.hpp"

namespace morse::sparse {
namespace {

template <class T>
void pick_or_copy(Index n, const T* x, const Array<Column>& positions, T* y)
{
    if (positions.empty()) {
        Blocks(n, n).each(
            0.5, [&](Index /*block*/, Span own) { std::copy(x + own.first, x + own.end, y + own.first); });
    } else {
        pick(x, positions, y);
    }
}

} // namespace

template <class T>
System<T>::System(const Csr<T>& A, Switch reordering) : given_(A)
{
    if (reordering == Switch::On || (reordering == Switch::Automatic && is_scattered(pattern_of(A)))) {
        renumbering_ = Permutation(breadth_first_order(pattern_of(A)));
    }
}

template <class T>
System<T>::~System()
{
    detail::note_end_of_problem();
}

template <class T>
void System<T>::refresh()
{
    is_renumbered_stale_ = is_preconditioner_stale_ = true;
    survey_.reset();
    stored_.reset();
    adjoint_.reset();
}

template <class T>
const Csr<T>& System<T>::csr()
{
    if (renumbering_.is_identity()) {
        return given_;
    }
    if (is_renumbered_stale_) {
        renumbered_ = {};
        renumbered_ = permuted(given_, renumbering_, renumbering_);
        is_renumbered_stale_ = false;
    }
    return renumbered_;
}

template <class T>
const Operator<T>& System<T>::op()
{
    if (!stored_) {
        stored_ = store(csr(), is_hermitian());
    }
    return *stored_;
}

template <class T>
const Operator<T>& System<T>::adjoint()
{
    if (!adjoint_) {
        adjoint_ = store(adjoint_of(csr()));
    }
    return *adjoint_;
}

template <class T>
const Survey& System<T>::survey()
{
    if (!survey_) {
        survey_ = survey_of(csr());
    }
    return *survey_;
}

template <class T>
void System<T>::to_internal(const T* x, T* internal) const
{
    pick_or_copy(given_.rows, x, renumbering_.old_of, internal);
}

template <class T>
void System<T>::from_internal(const T* internal, T* x) const
{
    pick_or_copy(given_.rows, internal, renumbering_.new_of, x);
}

template <class T>
void System<T>::refresh_preconditioner()
{
    Built<T> kept = std::move(preconditioner_);
    try {
        kept->refresh(csr());
        preconditioner_ = std::move(kept);
    } catch (const ZeroPivot&) {
        // The new values may need a matching, or another one. A set-up from scratch will tell.
        return;
    }
}

template <class T>
Preconditioner<T>& System<T>::preconditioner(const SetupOptions& options)
{

    if (built_for_ != options) {
        preconditioner_.reset();
    }
    if (preconditioner_ && is_preconditioner_stale_) {
        refresh_preconditioner();
    }
    try {
        if (!preconditioner_) {
            preconditioner_ = build_preconditioner(csr(), survey(), renumbering_, options);
        }
    } catch (const ZeroPivot& zero) {
        throw failure(Status::ZeroPivot, "%s finds no usable pivot in row %td", zero.preconditioner,
                      renumbering_.old_index(zero.row));
    }
    built_for_ = options;
    is_preconditioner_stale_ = false;

    return *preconditioner_;
}

template <class T>
std::vector<Choice> System<T>::plan(Method method, const SetupOptions& options)
{
    return plan_for(survey(), method, options);
}

template class System<float>;
template class System<double>;
template class System<ComplexFloat>;
template class System<ComplexDouble>;

} // namespace morse::sparse
