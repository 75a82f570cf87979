#include "sparse/sliced.hpp"

#include <optional>

#include "kernels/family.hpp"
#include "sparse/pieces.hpp"
#include "sparse/slice_writer.hpp"

namespace morse::sparse {
namespace {

template <class T>
class Sliced final : public Operator<T> {
public:
    explicit Sliced(const Csr<T>& A) : slices_(ceil_div(A.rows, slice_rows))
    {
        const Blocks blocks(A.rows, A.nonzeros());
        writers_.resize(blocks.count());
        blocks.each(1, [&](Index block, Span span) {
            SliceWriter writer(A.starts[span.end] - A.starts[span.first], sizeof(T), A.cols);
            const T* values = A.values.data();
            for (Index top = span.first; top < span.end; top += slice_rows) {
                SliceRows rows{A.columns.data(), top, {}, {}};
                for (Index lane = 0; lane < std::min<Index>(slice_rows, span.end - top); ++lane) {
                    rows.starts[lane] = A.starts[top + lane];
                    rows.ends[lane] = A.starts[top + lane + 1];
                }
                slices_[top / slice_rows] =
                    writer.write<T>(rows, [values](Index /*lane*/, Index k) { return values[k]; });
            }
            writers_[block] = std::move(writer);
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
};

} // namespace

template <class T>
std::unique_ptr<Operator<T>> store(const Csr<T>& A)
{
    return std::make_unique<Sliced<T>>(A);
}

MORSE_FOR_ALL_SCALARS(store);

} // namespace morse::sparse
