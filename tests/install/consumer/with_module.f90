!> Calls MORSE through its module, and LAPACK. The argument is the version to expect.
program with_module
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use morse
    implicit none
    external :: dposv

    integer :: major, minor, patch, info
    character(32) :: expected, version
    double precision :: a(2, 2), x(2)

    call get_command_argument(1, expected)
    call morse_version(major=major, minor=minor, patch=patch)
    write (version, '(i0, ".", i0, ".", i0)') major, minor, patch
    if (version /= expected) error stop 'wrong version'

    a = reshape([4, 2, 2, 10], shape(a))
    x = [8, 22]
    call dposv('U', 2, 1, a, 2, x, 2, info)
    if (info /= 0 .or. .not. all(abs(x - [1, 2]) < 1d-14)) error stop 'wrong solution'

    call check_batches()

contains

    subroutine check_batches()
        integer(int64), parameter :: n = 2, count = 3, one = 1
        complex :: m(n, n, count), inverses(n, n, count)
        double precision :: f(n, n, count), b(n, count)
        integer(int32) :: infos(count), ipiv(n, count)

        m = spread(reshape([(0, 0), (0, 2), (4, 0), (0, 0)], [n, n]), 3, count)
        m(:, :, 2) = 1
        if (morse_cinvert_batch(n, count, m, inverses, infos) <= 0) error stop 'no operations counted'
        if (any(infos /= [0, 2, 0])) error stop 'wrong info'
        if (.not. all(abs(matmul(m(:, :, 3), inverses(:, :, 3)) - reshape([1, 0, 0, 1], [n, n])) < 1e-6)) then
            error stop 'wrong inverse'
        end if
        if (morse_cinvert_batch(n, -count, m, inverses, infos) /= -2) error stop 'illegal count accepted'

        f = spread(reshape([4, 2, 2, 10], [n, n]), 3, count)
        b = spread([8, 22], 2, count)
        if (morse_dpotrf_batch('L', n, count, f, n, n * n, infos) /= 0) error stop 'potrf refused'
        if (morse_dpotrs_batch('L', n, one, count, f, n, n * n, b, n, n) /= 0) error stop 'potrs refused'
        if (.not. all(abs(b - spread([1, 2], 2, count)) < 1d-14)) error stop 'wrong Cholesky solutions'

        f = spread(reshape([1, 3, 2, 4], [n, n]), 3, count)
        b = spread([7, 10], 2, count)
        if (morse_dgetrf_batch(n, n, count, f, n, n * n, ipiv, n, infos) /= 0) error stop 'getrf refused'
        if (morse_dgetrs_batch('T', n, one, count, f, n, n * n, ipiv, n, b, n, n) /= 0) error stop 'getrs refused'
        if (.not. all(abs(b - spread([1, 2], 2, count)) < 1d-14)) error stop 'wrong LU solutions'
    end subroutine check_batches
end program with_module
