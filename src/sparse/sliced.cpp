#include "sparse/sliced.hpp"

#include <optional>

#include "kernels/family.hpp"
#include "sparse/mirror.hpp"

namespace morse::sparse {
namespace {

template <class T>
class Sliced final : public Operator<T> {
public:
    /// value(position) gives the entries.
    template <class Value>
    Sliced(const Csr<T>& A, bool folds, const Value& value) : slices_(ceil_div(A.rows, slice_rows))
    {
        const Blocks blocks(A.rows, A.nonzeros());
        writers_.resize(blocks.count());
        mirrors_.resize(blocks.count());
        blocks.each(1, [&](Index block, Span span) {
            SliceWriter writer(A.starts[span.end] - A.starts[span.first], sizeof(T), A.cols);
            std::optional<Mirror<T>> mirror;
            if (folds) {
                mirror.emplace(slices_.data(), span);
            }
            for (Index top = span.first; top < span.end; top += slice_rows) {
                SliceRows rows{A.columns.data(), top, {}, {}};
                for (Index lane = 0; lane < std::min<Index>(slice_rows, span.end - top); ++lane) {
                    rows.starts[lane] = A.starts[top + lane];
                    rows.ends[lane] = A.starts[top + lane + 1];
                }
                slices_[top / slice_rows] =
                    writer.write<T>(rows, [value](Index /*lane*/, Index k) { return value(k); });
                if (mirror) {
                    mirror->fold(top, writer);
                }
            }
            writers_[block] = std::move(writer);
            mirrors_[block] = std::move(mirror);
        });
    }

    void multiply_rows(Index first, Index count, const T* x, T* y) const noexcept override
    {
        kernels_.multiply(slices_.data(), first, count, x, y);
    }

private:
    kernels::SliceKernels<T> kernels_ = kernels::family<kernels::SliceKernels<T>>();
    Array<Slice<T>> slices_;
    std::vector<std::optional<SliceWriter>> writers_;
    std::vector<std::optional<Mirror<T>>> mirrors_;
};

} // namespace

template <class T>
std::unique_ptr<Operator<T>> store(const Csr<T>& A, bool is_hermitian)
{
    // From a cache, the other half comes as fast as it could be put together.
    constexpr Index least_folded_bytes = Index{12} << 20;
    const bool folds = is_hermitian && A.nonzeros() * Index{sizeof(T)} >= least_folded_bytes;
    return std::make_unique<Sliced<T>>(A, folds, [values = A.values.data()](Index k) { return values[k]; });
}

template <class T>
std::unique_ptr<Operator<T>> store_weighted(const Csr<T>& A, const T* weights)
{
    return std::make_unique<Sliced<T>>(A, false,
                                       [=, values = A.values.data(), columns = A.columns.data()](Index k) {
                                           return values[k] * weights[columns[k]];
                                       });
}

MORSE_FOR_ALL_SCALARS(store);
MORSE_FOR_ALL_SCALARS(store_weighted);

} // namespace morse::sparse
