#!/usr/bin/env bash
# Usage: try_package.sh PACKAGE PROGRAM EMPTY_FOLDER
# Installs and removes the Debian package, in a mount namespace whose changes go to memory.
# PROGRAM is examples/solve.f90, linked to the system's LAPACK.
set -euo pipefail
if [[ $1 != --inside ]]; then
    exec unshare --mount --propagation private "$0" --inside "$@"
fi
package=$2 program=$3 changes=$4

mount -t tmpfs changes "$changes"
for folder in etc usr var; do
    mkdir -p "$changes/$folder"/{upper,work}
    mount -t overlay overlay -o "lowerdir=/$folder,upperdir=$changes/$folder/upper,workdir=$changes/$folder/work" \
        "/$folder"
done

state() {
    update-alternatives --get-selections | grep -E '^lib(blas|lapack)'
    ldconfig -p | grep -E 'lib(blas|lapack|morse)'
    find /usr/{bin,include,lib,share} -maxdepth 3 -name '*morse*' | sort
}

reaches_morse() {
    MORSE_VERBOSE=1 "$program" 500 2>"$changes/log" || exit
    grep -q '^morse: dgetrf' "$changes/log"
}

before=$(state)
dpkg --install "$package"
reaches_morse
morse info

echo "An upgrade:"
dpkg --install "$package"
reaches_morse

dpkg --remove libmorse
diff <(echo "$before") <(state)
if reaches_morse; then
    exit 1
fi
