// Calls of Fortran routines with many arguments and several workspaces.
#pragma once

#include <cfenv>
#include <gtest/gtest.h>
#include <memory>

#include "support/arguments.hpp"

namespace morse::test {

using Library = void* (*)(const std::string& name);

/// A call of a Fortran routine, whose arguments are all addresses.
class Call {
public:
    Call(Precision precision, const char* real_name, const char* complex_name, Library library = exported)
        : precision_(precision),
          function_(library(
              precision.spell(std::string("?") + (precision.is_complex() ? complex_name : real_name) + "_")))
    {
    }

    Call& add(std::initializer_list<const void*> addresses)
    {
        std::copy(addresses.begin(), addresses.end(), words_ + count_);
        count_ += addresses.size();
        return *this;
    }
    Call& add(int value) { return add({&(integers_[count_] = value)}); }
    Call& add(const Operand& A) { return add({A.data()}).add(A.stride()); }

    /// A workspace, misaligned and against a guard page.
    Call& add_work(int count, int element_bytes, bool has_size)
    {
        const Dense floats(std::max(count, 1) * element_bytes / 4, 1);
        add({works_.emplace_back(new Operand({'s'}, floats, Role::Output, strided(1)))->data()});
        return has_size ? add(std::max(count, 1)) : *this;
    }
    Call& add_work(int count) { return add_work(count, precision_.bytes(), true); }
    Call& add_reals(int count, bool has_size)
    {
        return precision_.is_complex() ? add_work(count, precision_.real_bytes(), has_size) : *this;
    }

    /// Returns `info`. The call must raise no flag that warns of an error.
    int run()
    {
        int info = -100;
        add({&info});
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the flags' lengths
        std::fill(words_ + count_, std::end(words_), reinterpret_cast<const void*>(1));
        std::feclearexcept(FE_ALL_EXCEPT);
        [&]<std::size_t... I>(std::index_sequence<I...>)
        {
            invoke<void>(function_, words_[I]...);
        }
        (std::make_index_sequence<26>());
        EXPECT_TRUE(!checks_flags || std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO) == 0);
        return info;
    }

    static inline thread_local bool checks_flags = true;

private:
    Precision precision_;
    void* function_;
    const void* words_[26] = {};
    int integers_[26] = {};
    std::size_t count_ = 0;
    std::vector<std::unique_ptr<Operand>> works_;
};

} // namespace morse::test
