!> Solves -u'' + q u = f on (0, 1) with no stored matrix: the operator, the preconditioner and the monitor are
!> callbacks.
module rod
    use, intrinsic :: iso_c_binding
    implicit none

    !> What the callbacks get as their context.
    type :: problem
        integer :: n
        real(c_double), allocatable :: diagonal(:)
        integer(c_int64_t) :: last_iteration = -1
    end type

contains

    integer(c_int) function multiply(context, trans, x, y) bind(c)
        type(c_ptr), value :: context
        character(kind=c_char), value :: trans
        real(c_double), intent(in) :: x(*)
        real(c_double), intent(out) :: y(*)
        type(problem), pointer :: p

        call c_f_pointer(context, p)
        y(1:p%n) = p%diagonal * x(1:p%n)
        y(2:p%n) = y(2:p%n) - x(1:p%n - 1)
        y(1:p%n - 1) = y(1:p%n - 1) - x(2:p%n)
        multiply = merge(0, 1, trans == 'N')
    end function

    !> Solves -z'' = r, the problem without q.
    integer(c_int) function precondition(context, trans, r, z) bind(c)
        type(c_ptr), value :: context
        character(kind=c_char), value :: trans
        real(c_double), intent(in) :: r(*)
        real(c_double), intent(out) :: z(*)
        type(problem), pointer :: p
        integer :: i

        call c_f_pointer(context, p)
        z(1) = r(1) / 2
        do i = 2, p%n
            z(i) = (r(i) + z(i - 1)) * i / (i + 1)
        end do
        do i = p%n - 1, 1, -1
            z(i) = z(i) + z(i + 1) * i / (i + 1)
        end do
        precondition = merge(0, 1, trans == 'N')
    end function

    integer(c_int) function show(context, column, iteration, residual) bind(c)
        type(c_ptr), value :: context
        integer(c_int64_t), value :: column, iteration
        real(c_double), value :: residual
        type(problem), pointer :: p

        call c_f_pointer(context, p)
        p%last_iteration = iteration
        print '(a, i0, a, i3, es10.2)', 'column ', column, ', iteration', iteration, residual
        show = 0
    end function
end module

program callback
    use rod
    use morse_sparse
    implicit none
    integer(c_int64_t), parameter :: n = 500
    real(c_double), parameter :: h = 1d0 / (n + 1), pi = acos(-1d0)
    type(problem), target :: p
    type(c_ptr) :: a
    type(morse_sparse_options) :: options
    type(morse_sparse_result) :: result
    real(c_double) :: t(n), f(n), u(n)
    integer :: i

    t = [(i * h, i = 1, n)]
    p = problem(int(n), 2 + h**2 * 100 * t)
    f = h**2 * (pi**2 + 100 * t) * sin(pi * t)

    call check(morse_sparse_doperator(a, n, c_funloc(multiply), c_loc(p), MORSE_SPARSE_DEFINITE))
    options%preconditioner = c_funloc(precondition)
    options%preconditioner_context = c_loc(p)
    options%monitor = c_funloc(show)
    options%monitor_context = c_loc(p)
    call check(morse_sparse_dsolve(a, options, 1_c_int64_t, f, n, u, n, result))
    call morse_sparse_destroy(a)

    print '(a, es9.2)', 'largest error:', maxval(abs(u - sin(pi * t)))
    if (maxval(abs(u - sin(pi * t))) > h**2 .or. result%iterations /= p%last_iteration) error stop 'wrong'
    deallocate (p%diagonal)

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status
        character(240) :: message

        if (status /= MORSE_SPARSE_SUCCESS) then
            call morse_sparse_get_message(message)
            error stop trim(message)
        end if
    end subroutine
end program
