!> MORSE's general routines from a program whose default integers have 8 bytes, with libmorse64.
program wide_integers
    use, intrinsic :: iso_fortran_env, only: int32
    use morse
    implicit none

    integer :: major = -1, minor = -1, patch = -1, threads = -1, info = -1
    integer(int32) :: narrow(4) = -1
    character(32) :: expected, version

    call get_command_argument(1, expected)
    call morse_version(major, minor, patch)
    write (version, '(i0, ".", i0, ".", i0)') major, minor, patch
    if (version /= expected) error stop 'wrong version'
    call morse_version(narrow(1), narrow(2), narrow(3))
    if (any(narrow /= [major, minor, patch, -1])) error stop 'wrong version in 4 bytes'

    call morse_set_num_threads(1, info)
    call morse_get_num_threads(threads)
    if (info /= 0 .or. threads /= 1) error stop 'the number of threads'
    call morse_set_num_threads(1 - 2**32, info)
    if (info /= MORSE_ERR_ILLEGAL_VALUE) error stop 'a negative number was accepted'

    call morse_set_num_threads(1_int32, narrow(1))
    call morse_get_num_threads(narrow(3))
    if (any(narrow /= [0, minor, 1, -1])) error stop 'the number of threads in 4 bytes'
end program wide_integers
