#!/usr/bin/env bash
# Grades a class on Slurm: a job array with a task a shard, then a job that merges them.
# It submits itself for both. Run it in the project's folder, which every node must see.
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=2G
set -euo pipefail

usage="usage: $0 SHARDS OUT SUBMISSIONS [flags of judge grade] [-- flags of judge report]"
judge=${JUDGE:-judge}
most_restarts=3

submit() {
    local grade_flags=() array merge
    while (($# > 0)) && [[ $1 != -- ]]; do
        grade_flags+=("$1")
        shift
    done
    (($# == 0)) || shift

    # Wrong flags and unreadable files show now, and not after the wait in the queue.
    "$judge" grade --dry-run --out "$out/shards/1" "${grade_flags[@]}" >/dev/null
    mkdir -p "$out/logs"
    # An earlier run's results must not stand in for a task that fails. The journals keep the work.
    rm -f "$out"/shards/*/results.json

    array=$(sbatch --parsable --job-name=judge-grade --array="1-$shards" --output="$out/logs/shard-%a.log" \
        "$0" --task "$shards" "$out" "${grade_flags[@]}")
    # With afterok, one failed task would leave the merge waiting for ever, when it could name the shard.
    merge=$(sbatch --parsable --job-name=judge-merge --dependency="afterany:${array%;*}" --output="$out/logs/merge.log" \
        "$0" --merge "$shards" "$out" "$@")
    echo "job ${array%;*} grades, then job ${merge%;*} merges into $out; see $out/logs/merge.log"
}

task() {
    local index=$SLURM_ARRAY_TASK_ID status=0
    "$judge" grade --shard "$index/$shards" --out "$out/shards/$index" --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@" || status=$?
    # Slurm requeues after preemption or a node's failure, but not when the judge alone gets SIGKILL.
    if ((status == 137 && ${SLURM_RESTART_COUNT:-0} < most_restarts)); then
        scontrol requeue "${SLURM_ARRAY_JOB_ID}_$index"
    fi
    return "$status"
}

merge() {
    local index parts=()
    for ((index = 1; index <= shards; index++)); do
        parts+=("$out/shards/$index/results.json")
    done
    "$judge" report "${parts[@]}" --out "$out" "$@"
}

step=submit
if [[ ${1:-} == --task || ${1:-} == --merge ]]; then
    step=${1#--}
    shift
fi
if [[ ! ${1:-} =~ ^[1-9][0-9]*$ || -z ${2:-} ]] || [[ $step == submit && $# -lt 3 ]]; then
    echo "$usage" >&2
    exit 2
fi
shards=$1 out=$2
shift 2
case $step in
submit) submit "$@" ;;
task) task "$@" ;;
merge) merge "$@" ;;
esac
