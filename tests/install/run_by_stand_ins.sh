#!/usr/bin/env bash
# Usage: run_by_stand_ins.sh LIBDIR COMPILER SOURCE [64]
# Builds a Fortran program against the system's libraries, and runs it on the folder with ours.
set -euo pipefail
libdir=$1 compiler=$2 source=$3 width=${4:-}

program=./stand_ins$width
trap 'rm -f "$program"' EXIT
"$compiler" ${width:+-fdefault-integer-8} "$source" -o "$program" "-l:liblapack$width.so.3" "-l:libblas$width.so.3"

log=$(LD_LIBRARY_PATH=$libdir/morse MORSE_VERBOSE=1 "$program" 300 2>&1)
grep '^morse: dgetrf' <<<"$log"
