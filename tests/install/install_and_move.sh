#!/usr/bin/env bash
# Usage: install_and_move.sh CMAKE BUILD_DIR PREFIX
# Installs elsewhere first, so that the tests of PREFIX also show that the tree can be moved.
set -euo pipefail
cmake=$1 build_dir=$2 prefix=$3

rm -rf "$prefix" "$prefix.first"
env -u DESTDIR "$cmake" --install "$build_dir" --prefix "$prefix.first"
mv "$prefix.first" "$prefix"
