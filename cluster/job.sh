# shellcheck shell=bash disable=SC2154,SC2329 # variables are set above this part; traps call save

# USR1 is Slurm's warning before the time limit, and USR2 is `cluster stop`.
signal='' child=''
save() {
  [[ $signal == USR2 ]] || signal=$1
  [[ -z $child ]] || kill -USR1 "$child" 2>/dev/null
}
trap 'save USR1' USR1
trap 'save USR2' USR2
trap 'save "${signal:-TERM}"' TERM

# An array's last task has the array's own number, which would mean all of it.
job=$SLURM_JOB_ID
[[ -z ${SLURM_ARRAY_JOB_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
say() { echo "$(date '+%F %T') job $job: $*" >&2; }
cancel() { [[ -z $1 ]] || scancel --user="$UID" --name="$1" "${@:2}"; }
cancel_the_others() {
  cancel "$workers"
  cancel "$rater"
}
slurm_says() (
  trap '' TERM # which would turn the answer into a no
  SLURM_TIME_FORMAT=standard scontrol show job "$job" | grep -qE "$1"
)
was_preempted() { slurm_says 'PreemptTime=[0-9]'; }
run_is_finished() { "${program[@]}" status --run . --json | grep -q '"finished": true'; }
requeue() {
  say "requeuing: $1"
  for pause in 5 10 15 30 0; do
    scontrol requeue "$job" && exit 0
    sleep "$pause"
  done
  # Unless Slurm has requeued it meanwhile, no learner will come back.
  ! slurm_says 'JobState=RUNNING' || cancel_the_others
  exit 1
}

say "start $((${SLURM_RESTART_COUNT:-0} + 1)), on ${SLURM_JOB_NODELIST:-$HOSTNAME}"
unset WORLD_SIZE "${!SCANCEL_@}"
# Each rank picks its GPU from all of the node's, so srun must not bind them. Its --gpu-bind=none
# will not do: in Slurm 22.05 that unsets CUDA_VISIBLE_DEVICES, and shows other jobs' GPUs.
unset SLURM_{GPU,TRES}_BIND SLURM_{GPUS,TRES}_PER_TASK SLURM_NTASKS_PER_{GPU,TRES}
set_up </dev/null
status=$?
if [[ -z $signal ]] && ((status == 0)); then
  "${command[@]}" </dev/null &
  child=$!
  # A signal ends the waiting, but not the program.
  while wait "$child"; status=$?; kill -0 "$child" 2>/dev/null; do :; done
  child=''
fi
# When Slurm ends a job, its TERM may reach the program long before this script.
[[ -n $signal ]] || ! slurm_says 'JobState=(COMPLETING|CANCELLED|PREEMPTED|TIMEOUT)' || save TERM

case $signal in
  USR2) exit 0 ;;
  USR1) requeue "the time limit is near" ;;
  TERM)
    was_preempted || slurm_says 'Reason=TimeLimit' || exit 0
    requeue "pre-empted, or out of time"
    ;;
esac

if [[ -n $workers ]] && ((status == 0)) && run_is_finished; then
  cancel "$workers" --state=PENDING
  exit 0
fi
# A GraceTime begins with a TERM for srun's tasks alone.
! was_preempted || requeue "pre-empted"
if ((status == 0)); then
  [[ -n $workers ]] || exit 0
  say "the learner was stopped before the end of the run"
  status=1
fi

# Ten minutes of work make up for earlier failures.
tally=cluster/logs/.failures-$job
failures=0
((SECONDS >= 600)) || [[ ! -f $tally ]] || failures=$(<"$tally")
echo $((++failures)) >"$tally"
((failures >= most_failures)) || requeue "failure $failures of $most_failures, with status $status"
say "giving up after $failures failures, the last with status $status"
cancel_the_others
exit "$status"
