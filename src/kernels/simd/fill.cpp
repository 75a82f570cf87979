#include "kernels/simd/fill.hpp"

#include "kernels/table_filler.hpp"

namespace morse::kernels::MORSE_TARGET {
namespace {

template <class T>
void fill_table(Table<T>& table)
{
    fill(table.elementwise);
    fill(table.reduction);
    fill(table.matrix_vector);
    fill(table.substitution);
    fill(table.rank_update);
    fill(table.packing);
    fill(table.product);
    fill(table.triangular);
    fill(table.factor);
    fill(table.inverse);
    fill(table.batch);
    fill(table.copy);
    fill(table.norms);
    fill(table.transforms);
    fill(table.qr);
    fill(table.indefinite);
    fill(table.band);
}

void fill_tables()
{
    fill_table(detail::table<float>);
    fill_table(detail::table<double>);
    fill_table(detail::table<ComplexFloat>);
    fill_table(detail::table<ComplexDouble>);
}

} // namespace

template <>
const TableFiller& family()
{
    static constexpr TableFiller filler{fill_tables};
    return filler;
}

} // namespace morse::kernels::MORSE_TARGET
