// The way to kernels that one part of the library uses, and that the common table therefore leaves out.
//
// A family is a struct of function pointers. A source in simd/ supplies it for the instruction set being
// compiled:
//     template <> const RotationKernels<float>& family() { return rotation_kernels<float>; }
#pragma once

#include "core/settings.hpp"

namespace morse::kernels {

namespace scalar {
template <class Kernels>
const Kernels& family();
}
namespace portable {
template <class Kernels>
const Kernels& family();
}
namespace avx2 {
template <class Kernels>
const Kernels& family();
}
namespace avx512 {
template <class Kernels>
const Kernels& family();
}

/// This processor's versions. Look them up once, outside any loop.
template <class Kernels>
const Kernels& family()
{
    switch (settings().isa) {
#ifdef __x86_64__
    case Isa::Avx512:
        return avx512::family<Kernels>();
    case Isa::Avx2:
        return avx2::family<Kernels>();
#endif
    case Isa::Portable:
        return portable::family<Kernels>();
    default:
        return scalar::family<Kernels>();
    }
}

} // namespace morse::kernels
