// Marks a function that CUDA kernels call too.
#pragma once

#ifdef __CUDACC__
#define MORSE_ANYWHERE __host__ __device__
#else
#define MORSE_ANYWHERE
#endif
