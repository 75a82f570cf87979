#include "call.hpp"

#include <bit>
#include <type_traits>
#include <utility>

namespace bench {
namespace {

static_assert(sizeof(void*) == 8 && std::endian::native == std::endian::little);

using Word = Call::Word;
using Reals = Call::Reals;
#if defined(__x86_64__)
constexpr bool floats_share_a_register = true;
#else
constexpr bool floats_share_a_register = false;
#endif
constexpr std::size_t most_slots = 26;

template <std::size_t>
using Slot = Word;

template <typename Returned, std::size_t... I>
Returned invoke(void* function, const Word* words, Reals reals, std::index_sequence<I...> /*slots*/)
{
    using Function = Returned (*)(double, double, double, double, Slot<I>...);
    return reinterpret_cast<Function>(function)(reals[0], reals[1], reals[2], reals[3], words[I]...);
}

template <std::size_t Slots>
void run_passes(void* function, const std::vector<Word>& words, Reals reals, Index passes)
{
    const Word* const first = words.data();
    const Word* const end = first + words.size();
    for (Index pass = 0; pass < passes; ++pass) {
        for (const Word* copy = first; copy != end; copy += Slots) {
            invoke<void>(function, copy, reals, std::make_index_sequence<Slots>());
        }
    }
}

template <std::size_t... I>
constexpr auto make_loops(std::index_sequence<I...> /*slots*/)
{
    return std::array{&run_passes<I + 1>...};
}

constexpr auto loops = make_loops(std::make_index_sequence<most_slots>());

} // namespace

Call::Call(void* routine, Convention passing, Precision type, const std::vector<Argument>& arguments,
           Index count, Arena& arena)
    : function(routine), convention(passing), precision(type), copies(count)
{
    for (const Argument& argument : arguments) {
        append(argument, arena);
    }
    for (const Argument& argument : arguments) {
        if (convention == Convention::Fortran && std::holds_alternative<Flag>(argument)) {
            words.push_back(1); // The hidden length.
        }
    }
    steps.resize(words.size());
    for (Index copy = 1; copy < copies; ++copy) {
        for (std::size_t slot = 0; slot < steps.size(); ++slot) {
            words.push_back(words[slot] + copy * steps[slot]);
        }
    }
}

void Call::append_address(const void* address, Index step)
{
    steps.resize(words.size());
    words.push_back(reinterpret_cast<Word>(address));
    steps.push_back(step);
}

void Call::append_integer(Index value, Arena& arena)
{
    if (convention == Convention::Fortran) {
        // Little-endian, so these bytes also serve as a 32-bit integer and as a letter.
        append_address(new (arena.take(sizeof(Index))) Index(value));
    } else {
        words.push_back(value);
    }
}

void Call::append_scalar(Precision type, Complex value, Arena& arena)
{
    if (convention == Convention::Fortran || (convention == Convention::Cblas && type.is_complex())) {
        std::byte* cell = arena.take(type.bytes());
        type.store(cell, 0, value);
        append_address(cell);
    } else if (type.is_complex() && !(type.is_single() && floats_share_a_register)) {
        append_scalar(type.real(), value.real(), arena);
        append_scalar(type.real(), value.imag(), arena);
    } else {
        type.store(reinterpret_cast<std::byte*>(&reals.at(real_count++)), 0, value);
    }
}

void Call::append(const Argument& argument, Arena& arena)
{
    const auto append_array = [&](const Matrix* array) {
        append_address(array->copy(0), array->copy(1) - array->copy(0));
    };
    if (const auto* integer = std::get_if<Index>(&argument)) {
        append_integer(*integer, arena);
    } else if (const auto* flag = std::get_if<Flag>(&argument)) {
        append_integer(convention == Convention::Cblas ? flag->cblas : flag->letter, arena);
    } else if (const auto* scalar = std::get_if<Complex>(&argument)) {
        append_scalar(precision, *scalar, arena);
    } else if (const auto* real = std::get_if<Real>(&argument)) {
        append_scalar(precision.real(), real->value, arena);
    } else if (const auto* bare = std::get_if<Bare>(&argument)) {
        append_array(bare->matrix);
    } else if (const auto* matrix = std::get_if<const Matrix*>(&argument)) {
        append_array(*matrix);
        if ((*matrix)->shape.storage != Storage::Packed) {
            append_integer((*matrix)->ld, arena);
        }
    } else {
        append_address(std::get<const void*>(argument));
    }
}

Complex Call::once(Result result) const
{
    std::array<Word, most_slots> slots{};
    std::copy_n(words.begin(), std::min(steps.size(), most_slots), slots.begin());
    const auto returning = [&]<typename T>(T) {
        return Complex(invoke<T>(function, slots.data(), reals, std::make_index_sequence<most_slots>()));
    };
    switch (result) {
    case Result::Real:
        return precision.real().dispatch(returning);
    case Result::Scalar:
        return precision.dispatch(returning);
    case Result::Double:
        return returning(double{});
    default:
        return returning(int{});
    }
}

void Call::repeat(Index passes) const
{
    loops.at(steps.size() - 1)(function, words, reals, passes);
}

} // namespace bench
