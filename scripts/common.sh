# Shared by the scripts beside it: where to build, and how to get what is missing.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${MORSE_BUILD_DIR:-$root/build}
jobs=${MORSE_JOBS:-$(env -u OMP_NUM_THREADS nproc)}

fail() {
    echo "$0: $*" >&2
    exit 1
}

has_command() {
    command -v "$1" >/dev/null
}

has_header() {
    echo "#if !__has_include(<$1>)
#error
#endif" | "${CXX:-c++}" -E -x c++ - >/dev/null 2>&1
}

has_library() {
    [[ -f $("${CXX:-c++}" -print-file-name="$1" 2>/dev/null) ]]
}

# Whether what a Debian package provides is here, however it came.
is_present() {
    case $1 in
    g++) has_command "${CXX:-c++}" ;;
    gfortran) has_command "${FC:-gfortran}" ;;
    ninja-build) has_command ninja ;;
    python3-venv) python3 -c 'import ensurepip' 2>/dev/null ;;
    libhwy-dev) has_header hwy/highway.h ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    libm4ri-dev) has_header m4ri/m4ri.h ;;
    libgtest-dev) has_header gtest/gtest.h ;;
    liblapack-dev) has_library liblapack_pic.a ;;
    liblapacke-dev) has_library liblapacke.a ;;
    libtmglib-dev) has_library libtmglib.a ;;
    liblapack64-dev) has_library liblapack64_pic.a ;;
    liblapacke64-dev) has_library liblapacke64.a ;;
    libtmglib64-dev) has_library libtmglib64.a ;;
    libblas64-test) has_library blas64/xblat3d ;;
    liblapack64-test) has_library lapack64/xlintstd ;;
    *-aarch64-linux-gnu) has_command "${1#*-}-${1%%-*}" ;;
    qemu-user) has_command qemu-aarch64 ;;
    libblas-dev) has_library libblas.so ;;
    libblas-test) has_library blas/xblat3d ;;
    liblapack-test) has_library lapack/xlintstd ;;
    libstarpu-dev) pkg-config --exists starpumpi-1.3 2>/dev/null ;;
    libopenmpi-dev) has_command mpicc ;;
    openmpi-bin) has_command mpiexec ;;
    libomp-dev) compgen -G '/usr/lib*/llvm-*/lib/libomp.so' >/dev/null || has_library libomp.so ;;
    python3-scipy | python3-sklearn | python3-pytest | python3-hypothesis)
        /usr/bin/python3 -c "import ${1#python3-}" 2>/dev/null
        ;;
    r-base-core) has_command Rscript ;;
    r-cran-matrix) Rscript -e 'library(Matrix)' 2>/dev/null ;;
    flang-16) has_command flang-new-16 ;;
    *) has_command "$1" ;;
    esac
}

# Installs those of the named Debian packages that are missing, or says which they are.
require() {
    local package missing=() as_root=()
    for package in "$@"; do
        is_present "$package" || missing+=("$package")
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ! has_command apt-get; then
        fail "missing, by their Debian names: ${missing[*]}
Install your system's equivalents, or build from sources as docs/installing.md describes."
    fi
    if (($(id -u) != 0)); then
        has_command sudo || fail "missing: ${missing[*]}
Install these packages as root, or build from sources as docs/installing.md describes."
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    # One unreachable repository need not stop an installation from the others.
    "${as_root[@]}" apt-get update -qq || echo "$0: apt-get update failed; trying the lists at hand" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" ||
        fail "could not install: ${missing[*]}"
}

# Installs what the library needs, and any further packages named.
require_for_build() {
    require g++ gfortran cmake ninja-build libhwy-dev liblapack-dev liblapacke-dev libtmglib-dev libcli11-dev \
        liblapack64-dev liblapacke64-dev libtmglib64-dev "$@"
}

require_for_tests() {
    require_for_build libgtest-dev libm4ri-dev libblas-dev libblas-test liblapack-test clang libomp-dev pkg-config python3 \
        libblas64-test liblapack64-test libstarpu-dev libopenmpi-dev openmpi-bin "$@"
}

# Configures the build folder with the given CMake options. An existing folder keeps its generator.
configure() {
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S "$root" -B "$build_dir" "$@"
}

build() {
    cmake --build "$build_dir" --parallel "$jobs" "$@"
}
