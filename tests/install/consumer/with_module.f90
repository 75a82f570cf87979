!> Calls MORSE through its module, and LAPACK. The argument is the version to expect.
program with_module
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
end program with_module
