// Stands for the BLAS that a preload hides. Like the reference, its handler stops the program.
#include <cstdlib>

extern "C" void xerbla_()
{
    std::abort();
}

extern "C" [[gnu::alias("xerbla_")]] void dgemm_();
extern "C" [[gnu::alias("xerbla_")]] void dpotrf_();
extern "C" [[gnu::alias("xerbla_")]] void lsame_();
