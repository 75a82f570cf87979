!> An ordinary LAPACK program, which knows nothing of MORSE. It factors and solves a random system twice,
!> by Cholesky and by LU, and prints the times and residuals. Usage: solve [order]
program solve
    use, intrinsic :: iso_fortran_env, only: dp => real64, int64
    implicit none
    external :: dgesv, dpotrf, dpotrs

    !> A stable solver's scaled residual is near 1 or below; LAPACK's tests accept up to this.
    real(dp), parameter :: threshold = 30

    real(dp), allocatable :: a(:, :), factors(:, :), b(:), x(:)
    integer, allocatable :: ipiv(:)
    real(dp) :: start, seconds
    integer :: n, i, info

    n = order()
    allocate (a(n, n), factors(n, n), b(n), x(n), ipiv(n))
    call random_init(repeatable=.true., image_distinct=.false.)
    call random_number(a)
    call random_number(b)
    a = a - 0.5_dp

    factors = a
    x = b
    start = now()
    call dgesv(n, 1, factors, n, ipiv, x, n, info)
    seconds = now() - start
    call report('dgesv', 2 * real(n, dp)**3 / 3)

    ! Symmetric with a dominant diagonal, and so positive definite.
    factors = a + transpose(a)
    do i = 1, n
        factors(i, i) = n
    end do
    a = factors
    x = b
    start = now()
    call dpotrf('L', n, factors, n, info)
    seconds = now() - start
    if (info == 0) call dpotrs('L', n, 1, factors, n, x, n, info)
    call report('dpotrf', real(n, dp)**3 / 3)

contains

    integer function order()
        character(32) :: argument
        integer :: status

        order = 2000
        if (command_argument_count() == 0) return
        call get_command_argument(1, argument)
        read (argument, *, iostat=status) order
        if (status /= 0 .or. order < 1) error stop 'usage: solve [order]'
    end function order

    real(dp) function now()
        integer(int64) :: count, rate

        call system_clock(count, rate)
        now = real(count, dp) / rate
    end function now

    subroutine report(routine, flops)
        character(*), intent(in) :: routine
        real(dp), intent(in) :: flops
        real(dp) :: residual

        residual = sum(abs(b - matmul(a, x))) / (maxval(sum(abs(a), dim=1)) * sum(abs(x)) * n * epsilon(x))
        print '(2x, a, t11, "n = ", i0, f10.3, " s", f9.1, " GFLOP/s    scaled residual", es9.2)', &
            routine, n, seconds, flops / seconds / 1e9_dp, residual
        if (info /= 0 .or. .not. residual < threshold) error stop 'the solution is wrong'
    end subroutine report

end program solve
