#include "kernels/table.hpp"

#include <pthread.h>

#include "core/settings.hpp"

namespace morse::kernels {

namespace scalar {
void fill_tables();
}
namespace portable {
void fill_tables();
}
namespace avx2 {
void fill_tables();
}
namespace avx512 {
void fill_tables();
}

namespace {

void fill_for_this_processor()
{
    switch (settings().isa) {
#ifdef __x86_64__
    case Isa::Avx512:
        avx512::fill_tables();
        break;
    case Isa::Avx2:
        avx2::fill_tables();
        break;
#endif
    case Isa::Portable:
        portable::fill_tables();
        break;
    default:
        scalar::fill_tables();
    }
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
