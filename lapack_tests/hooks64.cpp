// Leads the calls of MORSE's 64-bit hooks to the plain names, which netlib's 64-bit programs define.
#include "interface/aliases/jump.hpp"

MORSE_JUMP(xerbla_64_, xerbla_)
MORSE_JUMP(cblas_xerbla_64, cblas_xerbla)
MORSE_JUMP(ilaenv_64_, ilaenv_)
MORSE_JUMP(ilaenv2stage_64_, ilaenv2stage_)
MORSE_JUMP(iparmq_64_, iparmq_)

// For the programs that make no illegal call.
MORSE_JUMP(xerbla_, abort)
MORSE_JUMP(cblas_xerbla, abort)
