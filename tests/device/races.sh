#!/bin/sh
# Runs the GPU shape of the kernels under Oclgrind, which finds races and stray accesses.
# Usage: races.sh OCLGRIND RELQ_GPU
set -eu
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# A slow ring that needs extrapolation, with tiny counts, noisy rewards and a state never left.
awk 'BEGIN {
    print "x,y,action,next_x,next_y,reward,terminated,count"
    print "9,0,a,0,0,0,0,0.2"
    print "9,0,a,8,0,0,0,1"
    for (s = 0; s < 10; s++)
        for (k = 0; k < 6; k++) {
            t = (s + (k % 3 ? 1 : 7)) % 10
            printf "%d,%d,%s,%d,%d,%d,0,%d\n", s / 2, s % 2, k < 3 ? "a" : "b", t / 2, t % 2, s * k % 3, 40 + k
        }
}' >"$folder/ring.csv"

oclgrind=$1 relq=$2

# Oclgrind exits with 0 whatever it finds. Its preloaded library comes before a sanitizer's.
check() {
    RELQ_KERNEL_SHAPE=4,2,4 ASAN_OPTIONS="${ASAN_OPTIONS:-}:verify_asan_link_order=0:detect_leaks=0" \
        "$oclgrind" --data-races --uniform-writes --check-api --log "$folder/log" \
        "$relq" "$@" >"$folder/report"
    grep 'Oclgrind' "$folder/report"
    cat "$folder/log"
    [ ! -s "$folder/log" ]
}

check analyze "$folder/ring.csv" --gamma 0.999 --samples 21
check nrl "$folder/ring.csv" --runs 3 --trials 4 --trial-steps 9 --first-trial 2 --epsilon 0.5 --every 3
check vrl gridworld --size 3 --extra noise --runs 9 --trials 2 --trial-steps 20 --every 2 --ranks --weighted
printf 'x,y,action,q\n0,0,a,1\n0,1,a,2\n1,0,a,4\n1,0,b,3\n' >"$folder/q.csv"
check vrl "$folder/q.csv"
