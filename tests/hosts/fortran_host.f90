! What a Fortran compiler and the library must agree on: results of functions, hidden lengths, and xerbla.
module callbacks
    implicit none
    character(len=32) :: routine = ""
    integer :: position = 0
contains
    logical function is_positive(re, im)
        double precision, intent(in) :: re, im
        is_positive = re > abs(im)
    end function is_positive
end module callbacks

subroutine xerbla(name, info)
    use callbacks
    implicit none
    character(len=*), intent(in) :: name
    integer, intent(in) :: info
    routine = name
    position = info
end subroutine xerbla

program fortran_host
    use callbacks
    implicit none
    integer, parameter :: dp = kind(1d0)
    real, external :: sdot, slamch
    real(dp), external :: dlange, dznrm2
    complex, external :: cdotc, cdotu
    complex(dp), external :: zdotc, zladiv
    integer, external :: idamax, ilaenv
    logical, external :: lsame
    external :: dgees, dgemm, dgesv, dsyev

    complex :: x(2) = [(1, 2), (3, -1)], y(2) = [(2, -3), (4, 5)]
    real(dp) :: a(2, 2), b(2), c(2, 2), w(2), wi(2), work(100)
    integer :: ipiv(2), info, count
    logical :: bwork(2), has_failed = .false.

    call check("sdot", abs(sdot(2, [1., 2.], 1, [3., 4.], -1) - 10) < 1e-6)
    call check("slamch", abs(slamch("Precision") / epsilon(1.) - 1) < 1e-6)
    call check("cdotc", abs(cdotc(2, x, 1, y, -1) - (23, -10)) < 1e-6)
    call check("cdotu", abs(cdotu(2, x, 1, y, -1) - (-3, 2)) < 1e-6)
    call check("zdotc", abs(zdotc(2, cmplx(x, kind=dp), 1, cmplx(y, kind=dp), -1) - (23, -10)) < 1d-15)
    call check("zladiv", abs(zladiv((0d0, 4d0), (2d0, 0d0)) - (0, 2)) < 1d-15)
    call check("dznrm2", abs(dznrm2(1, [(3d200, 4d200)], 1) / 5d200 - 1) < 1d-15)
    call check("idamax", idamax(3, [1d0, -5d0, 5d0], 1) == 2)
    call check("lsame", all([lsame("n", "N"), .not. lsame("n", "T")]))
    call check("ilaenv", ilaenv(1, "DGETRF", " ", 1000, 1000, -1, -1) > 1)

    a = reshape([1, 4, 2, 4], [2, 2])
    call check("dlange", abs(dlange("infinity norm", 2, 2, a, 2, work) - 8) < 1d-15)
    call dgemm("transpose", "No transpose", 2, 2, 2, 1d0, a, 2, a, 2, 0d0, c, 2)
    call check("dgemm", all(abs(c - matmul(transpose(a), a)) < 1d-15))
    b = [5, 12]
    call dgesv(2, 1, a, 2, ipiv, b, 2, info)
    call check("dgesv", info == 0 .and. all(ipiv == 2) .and. all(abs(b - [1, 2]) < 1d-15))

    a = reshape([2, 1, 1, 2], [2, 2])
    call dsyev("vectors", "upper", 2, a, 2, w, work, size(work), info)
    call check("dsyev", info == 0 .and. all(abs(w - [1, 3]) < 1d-14))
    a = reshape([-1, 0, 1, 2], [2, 2])
    call dgees("V", "Sort", is_positive, 2, a, 2, count, w, wi, c, 2, work, size(work), bwork, info)
    call check("dgees", info == 0 .and. count == 1 .and. all(abs(w - [2, -1]) < 1d-14))

    call dgemm("N", "N", 2, 2, 2, 1d0, a, 1, a, 2, 0d0, c, 2)
    call check("xerbla", routine == "DGEMM" .and. position == 8)
    if (has_failed) stop 1

contains

    subroutine check(name, holds)
        character(len=*), intent(in) :: name
        logical, intent(in) :: holds
        print "(a, 1x, a)", merge("PASSED", "FAILED", holds), name
        has_failed = has_failed .or. .not. holds
    end subroutine check

end program fortran_host
