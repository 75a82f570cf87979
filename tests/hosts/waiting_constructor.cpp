// A plug-in whose constructor waits for a thread that calls the library, while the loader is locked.
#include <thread>

#include "hosts/common.hpp"

__extension__ using Complex = double _Complex;

extern "C" {
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*,
            const int*, const double*, const int*, const double*, double*, const int*);
Complex zdotc_(const int*, const void*, const int*, const void*, const int*);
}

namespace {

void compute()
{
    const int n = 500;
    const int illegal = -1;
    const int one = 1;
    const double alpha = 1;
    const std::vector<double> A(std::size_t{n} * n, 1);
    std::vector<double> C(A.size());
    for (const int m : {n, n, illegal}) {
        dgemm_("N", "N", &m, &n, &n, &alpha, A.data(), &n, A.data(), &n, &alpha, C.data(), &n);
    }
    std::printf("%g %g\n", C.back(), __real__ zdotc_(&one, A.data(), &one, A.data(), &one));
}

[[gnu::constructor]] void wait_for_a_thread()
{
    std::thread(compute).join();
}

} // namespace
