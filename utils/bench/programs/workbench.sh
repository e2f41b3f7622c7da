#!/bin/sh
# A short analysis with Connectome Workbench, of a sphere in place of a brain.
#
# usage: workbench.sh FOLDER
set -eu
mkdir -p "$1"
cd "$1"
export OMP_NUM_THREADS=1

wb_command -surface-create-sphere 40000 a.surf.gii
wb_command -surface-create-sphere 10000 b.surf.gii
wb_command -set-structure a.surf.gii CORTEX_LEFT
wb_command -surface-coordinates-to-metric a.surf.gii xyz.func.gii
wb_command -metric-math 'sin(x / 7) * cos(x / 3) + (x > 0)' wave.func.gii -var x xyz.func.gii
wb_command -metric-smoothing a.surf.gii wave.func.gii 4 smooth.func.gii
wb_command -metric-gradient a.surf.gii smooth.func.gii slope.func.gii
wb_command -metric-extrema a.surf.gii smooth.func.gii 8 peaks.func.gii
wb_command -metric-find-clusters a.surf.gii smooth.func.gii 0.5 10 clusters.func.gii
wb_command -metric-tfce a.surf.gii smooth.func.gii tfce.func.gii
wb_command -metric-resample smooth.func.gii a.surf.gii b.surf.gii BARYCENTRIC small.func.gii
wb_command -volume-create 50 50 50 empty.nii -plumb XYZ 4 4 4 -100 -100 -100
wb_command -create-signed-distance-volume b.surf.gii empty.nii distance.nii
wb_command -volume-smoothing distance.nii 8 smooth.nii
wb_command -cifti-create-dense-scalar a.dscalar.nii -left-metric smooth.func.gii
wb_command -cifti-smoothing a.dscalar.nii 3 3 COLUMN b.dscalar.nii -left-surface a.surf.gii
wb_command -all-commands-help
