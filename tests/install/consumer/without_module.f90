!> Calls morse_version with no interface in sight. The argument is the version to expect.
program without_module
    implicit none

    integer :: major, minor, patch
    character(32) :: expected, version

    call get_command_argument(1, expected)
    call morse_version(major, minor, patch)
    write (version, '(i0, ".", i0, ".", i0)') major, minor, patch
    if (version /= expected) error stop 'wrong version'
end program without_module
