# Script: plans the 64-bit names of all that ARCHIVE defines and the file SYMBOLS lists. Writes OPTIONS, with which
# objcopy turns dgemm_ into dgemm_64_ and cblas_dgemm into cblas_dgemm_64, and ALIASES, which adds cblas_dgemm64_.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/jumps.cmake")

# State that both widths share.
set(shared_data RowMajorStrg CBLAS_CallFromC)
set(shared_functions LAPACKE_get_nancheck LAPACKE_set_nancheck)

read_names(names A-Z "${ARCHIVE}")
file(STRINGS "${SYMBOLS}" ours)
list(APPEND names ${ours} morse_names_are_suffixed)
list(REMOVE_DUPLICATES names)
list(REMOVE_ITEM names ${shared_data} ${shared_functions})

list(TRANSFORM names REPLACE "^(.*[^_])(_?)$" "\\0 \\1_64\\2" OUTPUT_VARIABLE renamings)
list(JOIN renamings "\n" renamings)
file(WRITE "${OPTIONS}.names" "${renamings}\n")
set(options "\"--redefine-syms=${OPTIONS}.names\"\n")
foreach(name IN LISTS shared_data shared_functions)
    string(APPEND options "--weaken-symbol=${name}\n")
endforeach()
file(WRITE "${OPTIONS}" "${options}")

list(FILTER names INCLUDE REGEX "^(cblas|LAPACKE)_")
list(TRANSFORM names REPLACE "^.+$" "\\064_, \\0_64")
foreach(name IN LISTS shared_functions)
    list(APPEND names "${name}_64, ${name}" "${name}64_, ${name}")
endforeach()
write_jumps("${ALIASES}" "${names}")
