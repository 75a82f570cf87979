// One allocation for a whole job, so that a refusal comes before the matrix has changed.
#pragma once

#include "core/view.hpp"

namespace morse::spectral {

/// Hands out the parts of one allocation. A first round, without memory, adds up their sizes.
template <class T>
class Parts {
public:
    explicit Parts(T* memory) : memory_(memory) {}

    Index size() const { return std::max(size_, lent_); }

    /// Memory that the parts after it will use again.
    T* lend(Index count)
    {
        lent_ = size_ + count;
        return take(0);
    }

    template <class Element = T>
    Element* take(Index count)
    {
        T* const start = memory_ != nullptr ? memory_ + size_ : nullptr;
        size_ += round_up(ceil_div(count * parts<Element>, parts<T>), 16);
        return reinterpret_cast<Element*>(start);
    }

    template <class Element = T>
    Matrix<Element> matrix(Index rows, Index cols)
    {
        const Index ld = rows < 32 ? std::max<Index>(rows, 1) : round_up(rows, 16);
        return column_major(take<Element>(rows > 0 ? ld * cols : 0), rows, cols, ld);
    }

private:
    T* memory_;
    Index size_ = 0;
    Index lent_ = 0;
};

} // namespace morse::spectral
