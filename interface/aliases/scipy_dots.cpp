// SciPy's complex dot products. They cannot jump to ours, which return their result in MKL's way if the
// process has loaded that.

#define MORSE_DOT(name, sub, T)                                                                              \
    extern "C" void sub(const void*, const void*, const void*, const void*, const void*, T*);                \
    extern "C" T name(const void* n, const void* x, const void* incx, const void* y, const void* incy)       \
    {                                                                                                        \
        return returned(sub, n, x, incx, y, incy);                                                           \
    }

namespace {

template <class T, class... Args>
T returned(void (&routine)(const void*, const void*, const void*, const void*, const void*, T*), Args... args)
{
    T result{};
    routine(args..., &result);
    return result;
}

__extension__ using Single = float _Complex;
__extension__ using Double = double _Complex;

} // namespace

MORSE_DOT(scipy_cdotc_, cdotcsub_, Single)
MORSE_DOT(scipy_cdotu_, cdotusub_, Single)
MORSE_DOT(scipy_zdotc_, zdotcsub_, Double)
MORSE_DOT(scipy_zdotu_, zdotusub_, Double)
