!> Explicit interfaces for MORSE's own routines. BLAS and LAPACK need no module.
module morse
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_double_complex, c_float, c_float_complex, &
        c_int, c_int32_t, c_int64_t
    implicit none
    private

    public :: morse_version
    public :: morse_sinvert_batch, morse_dinvert_batch, morse_cinvert_batch, morse_zinvert_batch
    public :: morse_sgetrf_batch, morse_dgetrf_batch, morse_cgetrf_batch, morse_zgetrf_batch
    public :: morse_sgetrs_batch, morse_dgetrs_batch, morse_cgetrs_batch, morse_zgetrs_batch
    public :: morse_spotrf_batch, morse_dpotrf_batch, morse_cpotrf_batch, morse_zpotrf_batch
    public :: morse_spotrs_batch, morse_dpotrs_batch, morse_cpotrs_batch, morse_zpotrs_batch

    interface
        !> The version of the library that the program runs with.
        subroutine morse_version(major, minor, patch)
            import :: c_int
            integer(c_int), intent(out) :: major, minor, patch
        end subroutine morse_version
    end interface

    !> Batches of matrices, as morse_batch.h describes them.
    interface
        integer(c_int64_t) function morse_sinvert_batch(n, count, a, ainv, info) bind(c)
            import
            integer(c_int64_t), value :: n, count
            real(c_float), intent(in) :: a(*)
            real(c_float), intent(out) :: ainv(*)
            integer(c_int32_t), intent(out) :: info(*)
        end function
        integer(c_int64_t) function morse_dinvert_batch(n, count, a, ainv, info) bind(c)
            import
            integer(c_int64_t), value :: n, count
            real(c_double), intent(in) :: a(*)
            real(c_double), intent(out) :: ainv(*)
            integer(c_int32_t), intent(out) :: info(*)
        end function
        integer(c_int64_t) function morse_cinvert_batch(n, count, a, ainv, info) bind(c)
            import
            integer(c_int64_t), value :: n, count
            complex(c_float_complex), intent(in) :: a(*)
            complex(c_float_complex), intent(out) :: ainv(*)
            integer(c_int32_t), intent(out) :: info(*)
        end function
        integer(c_int64_t) function morse_zinvert_batch(n, count, a, ainv, info) bind(c)
            import
            integer(c_int64_t), value :: n, count
            complex(c_double_complex), intent(in) :: a(*)
            complex(c_double_complex), intent(out) :: ainv(*)
            integer(c_int32_t), intent(out) :: info(*)
        end function

        integer(c_int64_t) function morse_sgetrf_batch( &
                m, n, count, a, lda, stride_a, ipiv, stride_ipiv, info) bind(c)
            import
            integer(c_int64_t), value :: m, n, count, lda, stride_a, stride_ipiv
            real(c_float), intent(inout) :: a(*)
            integer(c_int32_t), intent(out) :: ipiv(*), info(*)
        end function
        integer(c_int64_t) function morse_dgetrf_batch( &
                m, n, count, a, lda, stride_a, ipiv, stride_ipiv, info) bind(c)
            import
            integer(c_int64_t), value :: m, n, count, lda, stride_a, stride_ipiv
            real(c_double), intent(inout) :: a(*)
            integer(c_int32_t), intent(out) :: ipiv(*), info(*)
        end function
        integer(c_int64_t) function morse_cgetrf_batch( &
                m, n, count, a, lda, stride_a, ipiv, stride_ipiv, info) bind(c)
            import
            integer(c_int64_t), value :: m, n, count, lda, stride_a, stride_ipiv
            complex(c_float_complex), intent(inout) :: a(*)
            integer(c_int32_t), intent(out) :: ipiv(*), info(*)
        end function
        integer(c_int64_t) function morse_zgetrf_batch( &
                m, n, count, a, lda, stride_a, ipiv, stride_ipiv, info) bind(c)
            import
            integer(c_int64_t), value :: m, n, count, lda, stride_a, stride_ipiv
            complex(c_double_complex), intent(inout) :: a(*)
            integer(c_int32_t), intent(out) :: ipiv(*), info(*)
        end function

        integer(c_int64_t) function morse_sgetrs_batch( &
                trans, n, nrhs, count, a, lda, stride_a, ipiv, stride_ipiv, b, ldb, stride_b) bind(c)
            import
            character(kind=c_char), value :: trans
            integer(c_int64_t), value :: n, nrhs, count, lda, stride_a, stride_ipiv, ldb, stride_b
            real(c_float), intent(in) :: a(*)
            integer(c_int32_t), intent(in) :: ipiv(*)
            real(c_float), intent(inout) :: b(*)
        end function
        integer(c_int64_t) function morse_dgetrs_batch( &
                trans, n, nrhs, count, a, lda, stride_a, ipiv, stride_ipiv, b, ldb, stride_b) bind(c)
            import
            character(kind=c_char), value :: trans
            integer(c_int64_t), value :: n, nrhs, count, lda, stride_a, stride_ipiv, ldb, stride_b
            real(c_double), intent(in) :: a(*)
            integer(c_int32_t), intent(in) :: ipiv(*)
            real(c_double), intent(inout) :: b(*)
        end function
        integer(c_int64_t) function morse_cgetrs_batch( &
                trans, n, nrhs, count, a, lda, stride_a, ipiv, stride_ipiv, b, ldb, stride_b) bind(c)
            import
            character(kind=c_char), value :: trans
            integer(c_int64_t), value :: n, nrhs, count, lda, stride_a, stride_ipiv, ldb, stride_b
            complex(c_float_complex), intent(in) :: a(*)
            integer(c_int32_t), intent(in) :: ipiv(*)
            complex(c_float_complex), intent(inout) :: b(*)
        end function
        integer(c_int64_t) function morse_zgetrs_batch( &
                trans, n, nrhs, count, a, lda, stride_a, ipiv, stride_ipiv, b, ldb, stride_b) bind(c)
            import
            character(kind=c_char), value :: trans
            integer(c_int64_t), value :: n, nrhs, count, lda, stride_a, stride_ipiv, ldb, stride_b
            complex(c_double_complex), intent(in) :: a(*)
            integer(c_int32_t), intent(in) :: ipiv(*)
            complex(c_double_complex), intent(inout) :: b(*)
        end function

        integer(c_int64_t) function morse_spotrf_batch(uplo, n, count, a, lda, stride_a, info) bind(c)
            import
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, count, lda, stride_a
            real(c_float), intent(inout) :: a(*)
            integer(c_int32_t), intent(out) :: info(*)
        end function
        integer(c_int64_t) function morse_dpotrf_batch(uplo, n, count, a, lda, stride_a, info) bind(c)
            import
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, count, lda, stride_a
            real(c_double), intent(inout) :: a(*)
            integer(c_int32_t), intent(out) :: info(*)
        end function
        integer(c_int64_t) function morse_cpotrf_batch(uplo, n, count, a, lda, stride_a, info) bind(c)
            import
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, count, lda, stride_a
            complex(c_float_complex), intent(inout) :: a(*)
            integer(c_int32_t), intent(out) :: info(*)
        end function
        integer(c_int64_t) function morse_zpotrf_batch(uplo, n, count, a, lda, stride_a, info) bind(c)
            import
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, count, lda, stride_a
            complex(c_double_complex), intent(inout) :: a(*)
            integer(c_int32_t), intent(out) :: info(*)
        end function

        integer(c_int64_t) function morse_spotrs_batch( &
                uplo, n, nrhs, count, a, lda, stride_a, b, ldb, stride_b) bind(c)
            import
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, nrhs, count, lda, stride_a, ldb, stride_b
            real(c_float), intent(in) :: a(*)
            real(c_float), intent(inout) :: b(*)
        end function
        integer(c_int64_t) function morse_dpotrs_batch( &
                uplo, n, nrhs, count, a, lda, stride_a, b, ldb, stride_b) bind(c)
            import
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, nrhs, count, lda, stride_a, ldb, stride_b
            real(c_double), intent(in) :: a(*)
            real(c_double), intent(inout) :: b(*)
        end function
        integer(c_int64_t) function morse_cpotrs_batch( &
                uplo, n, nrhs, count, a, lda, stride_a, b, ldb, stride_b) bind(c)
            import
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, nrhs, count, lda, stride_a, ldb, stride_b
            complex(c_float_complex), intent(in) :: a(*)
            complex(c_float_complex), intent(inout) :: b(*)
        end function
        integer(c_int64_t) function morse_zpotrs_batch( &
                uplo, n, nrhs, count, a, lda, stride_a, b, ldb, stride_b) bind(c)
            import
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, nrhs, count, lda, stride_a, ldb, stride_b
            complex(c_double_complex), intent(in) :: a(*)
            complex(c_double_complex), intent(inout) :: b(*)
        end function
    end interface
end module morse
