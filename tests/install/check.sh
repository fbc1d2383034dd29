#!/usr/bin/env bash
# Makes every kind of package from a copy of the tracked files, removes the copy, and uses each.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH LD_LIBRARY_PATH

step() {
    printf '\n-- %s\n' "$*"
}

fail() {
    printf 'FAILED: %s\n' "$*" >&2
    exit 1
}

quietly() {
    "$@" >log 2>&1 || { cat log && fail "$*"; }
}

# Taxi's destination matters in most cells once the passenger is aboard, and in none before.
check_command() {
    quietly "$1" explore taxi --known-model -o taxi.bin
    quietly "$1" analyze taxi.bin --ignore destination --contexts contexts.csv --html report.html
    [ "$(grep -c ',taxi,.*,relevant,' contexts.csv)" -gt 12 ] || fail "$1: too few relevant contexts"
    [ "$(grep -c ',red,.*,irrelevant,' contexts.csv)" -eq 25 ] || fail "$1: wrong verdicts at red"
    grep -q '<script' report.html || fail "$1: the page has no script"
    rm contexts.csv report.html
}

check_python() {
    check_command "$1/bin/relq-gpu"
    "$1/bin/python" - <<'END'
from pathlib import Path

import relq

result = relq.analyze("taxi.bin", ignore="destination")
assert set(result.contexts.query("passenger == 'red'").verdict) == {"irrelevant"}
home = Path(relq.__file__).resolve().parent
assert (home / "py.typed").exists()
mapped = {Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
for name in ("libOpenCL", "libcsv", "libjansson", "libxxhash"):
    assert {path.parent for path in mapped if path.name.startswith(name)} == {home / "lib"}, name
print(relq.__version__, "on", result.summary["device"]["platform"])
END
}

check_example() {
    "$@" | diff - <(printf 'cell %s: ignore lamp, go right\n' 0 1 2)
}

step 'making the packages'
mkdir source
git -C "$checkout" ls-files -z | tar -C "$checkout" --null -T - -c | tar -C source -x
quietly git -C source init
quietly git -C source add --all
quietly git -C source -c user.name=test -c user.email=test@example.invalid commit -m 'A copy'
quietly source/bootstrap packages -DRELQ_TESTS=OFF
quietly cmake --install source/build --prefix "$work/first-prefix"
mv source/build/packages/*.{deb,whl,tar.gz} .
quietly python3 -m venv venv
quietly venv/bin/pip install "git+file://$work/source"
rm -rf source

step 'the prefix, moved'
mv first-prefix prefix
check_command prefix/bin/relq-gpu
grep -qx '.SS analyze' prefix/share/man/man1/relq-gpu.1 || fail 'the man page lacks the commands'
library=$(find "$work/prefix" -name librelq.so)
diff <(nm -D --defined-only -j "$library" | sort) \
    <(cat prefix/include/relq/*.h | cc -E -P -I prefix/include - | grep -oP '\brelq_\w+(?=\()' | sort -u) ||
    fail 'the library must export the functions of the headers, and nothing else'

step 'a separate C project, by CMake and by pkg-config'
example=prefix/share/doc/relq-gpu/docs/example
quietly cmake -S $example -B example -DCMAKE_PREFIX_PATH="$work/prefix"
quietly cmake --build example
check_example example/corridor
read -ra flags < <(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs relq)
cc -std=c11 -Wall -Wextra -Werror $example/corridor.c "${flags[@]}" -o corridor
check_example env LD_LIBRARY_PATH="${library%/*}" ./corridor

step 'the .deb'
dpkg-deb --field relq-gpu_*.deb Depends | tee depends
grep -q libopencl1 depends || fail 'the .deb does not depend on an OpenCL loader'
! grep -q mpi depends || fail 'the .deb depends on MPI'
dpkg-deb --extract relq-gpu_*.deb deb
check_command deb/usr/bin/relq-gpu

step 'pip install git+file://'
check_python venv

step 'the wheel, built from the sdist, with no OpenCL driver'
quietly venv/bin/pip uninstall --yes relq
quietly venv/bin/pip install --no-index ./relq-*.whl
mkdir no-drivers
OCL_ICD_VENDORS=$work/no-drivers check_python venv
OCL_ICD_VENDORS=$work/no-drivers venv/bin/python -c 'import relq; assert len(relq.devices()) == 1'
