#!/bin/sh
# A batch array: each job fills its part of an event file, and a last job merges the parts.
#
#   sh batch_array.sh all EVENTS COLUMN     runs every job here, then the merge
#
# With Slurm, the same is:
#
#   id=$(sbatch --parsable --array=0-7 batch_array.sh fill events.h5 events/M)
#   sbatch --dependency=afterok:$id batch_array.sh merge
set -eu
jobs=8

case ${1-} in
fill)
    # A job that is killed leaves no part, and one that is run again replaces its own.
    mkdir -p parts
    histkit fill --overwrite --axis "$3:30:60:120" --part "$SLURM_ARRAY_TASK_ID/$jobs" \
        "$2" "parts/$SLURM_ARRAY_TASK_ID.h5" mass
    ;;
merge)
    # List the parts that must exist. parts/*.h5 would hide a job that failed.
    seq -f 'parts/%.0f.h5' 0 $((jobs - 1)) >parts.txt
    histkit merge --overwrite -j 2 mass.h5 @parts.txt
    histkit show mass.h5
    ;;
all)
    for job in $(seq 0 $((jobs - 1))); do
        SLURM_ARRAY_TASK_ID=$job sh "$0" fill "$2" "$3"
    done
    sh "$0" merge
    ;;
*)
    echo "usage: $0 all EVENTS COLUMN | fill EVENTS COLUMN | merge" >&2
    exit 2
    ;;
esac
