#include "kernels/table.hpp"

#include <pthread.h>

#include "kernels/table_filler.hpp"

namespace morse::kernels {
namespace {

void fill_for_this_processor()
{
    family<TableFiller>().fill_tables();
    detail::tables_filled.store(true, std::memory_order_release);
}

} // namespace

void detail::fill_tables()
{
    // Unlike a static's guard, pthread_once recovers from a fork in mid-initialisation.
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_for_this_processor);
}

} // namespace morse::kernels
