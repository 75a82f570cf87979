! The modules morse_market and morse_bits, on graph.mtx and the simulated GPU.
program module_test
    use, intrinsic :: iso_c_binding
    use morse_bits
    use morse_market
    implicit none
    integer(c_int64_t), parameter :: n = 70, ld = 2
    integer(c_int64_t) :: A(ld, n) = 0, C(ld, n) = 0, first = -2, e
    integer(c_int64_t), asynchronous :: from_gpu(ld, n) = 0
    integer(c_int32_t), pointer :: row(:), column(:)
    type(morse_market_matrix) :: graph
    type(c_ptr) :: sequence, dA, dC
    character(4096) :: path

    if (morse_market_read('' // c_null_char, MORSE_MARKET_COORDINATE, graph) == 0) error stop 'a file with no name'
    if (index(transfer(graph%message, repeat(' ', 512)), 'cannot open') == 0) error stop 'message'
    call get_command_argument(1, path)
    call check(morse_market_read(trim(path) // c_null_char, MORSE_MARKET_COORDINATE, graph))
    if (graph%rows /= n .or. graph%field /= MORSE_MARKET_INTEGER) error stop 'header'
    call c_f_pointer(graph%row, row, [graph%entries])
    call c_f_pointer(graph%column, column, [graph%entries])
    do e = 1, graph%entries
        associate (word => A(column(e) / 64 + 1, row(e) + 1))
            word = ibset(word, mod(column(e), 64))
        end associate
    end do
    call morse_market_free(graph)

    call check(morse_bits_multiply(MORSE_BITS_GF2, n, n, n, A, ld, A, ld, C, ld))
    if (sum(popcnt(C)) /= 5 .or. .not. btest(C(2, 2), 5)) error stop 'paths of two edges'

    call check(morse_bits_sequence_create(sequence))
    call check(morse_bits_gpu_create(n, n, dA))
    call check(morse_bits_gpu_create(n, n, dC))
    call check(morse_bits_gpu_write(A, ld, dA, sequence))
    call check(morse_bits_gpu_multiply(MORSE_BITS_BOOLEAN, dA, dA, dC, sequence))
    call check(morse_bits_gpu_read(dC, from_gpu, ld, sequence))
    call check(morse_bits_sequence_destroy(sequence))
    call check(morse_bits_gpu_destroy(dA))
    call check(morse_bits_gpu_destroy(dC))
    if (any(from_gpu /= C)) error stop 'the GPU'

    call check(morse_bits_closure(n, A, ld))
    call check(morse_bits_find_diagonal(n, A, ld, first))
    if (sum(popcnt(A)) /= 16 .or. first /= 2) error stop 'closure'

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status
        if (status /= 0) error stop 'a call failed'
    end subroutine

end program
