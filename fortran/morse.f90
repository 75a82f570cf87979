!> Explicit interfaces for MORSE's own routines. BLAS and LAPACK need no module.
module morse
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    private

    public :: morse_version

    interface
        !> The version of the library that the program runs with.
        subroutine morse_version(major, minor, patch)
            import :: c_int
            integer(c_int), intent(out) :: major, minor, patch
        end subroutine morse_version
    end interface
end module morse
