"""compile.py NAME FUNCTION PREFIX: compiles a pipeline for this CPU, to PREFIX.a and PREFIX.h.

NAME.py defines `FUNCTION(lanes)`, which returns the inputs and the scheduled output. `lanes` is
the number of floats in a vector. The compiled function is called halide_NAME. The FUNCTION "adams"
stands for `pipeline` under the autoscheduler.
"""

import importlib
import importlib.metadata
import sys
from pathlib import Path

import halide as hl
from autoschedule import autoscheduled

name, function, prefix = sys.argv[1:]
target = hl.get_host_target().with_feature(hl.TargetFeature.NoAsserts)
target = target.with_feature(hl.TargetFeature.NoBoundsQuery)
module, lanes = importlib.import_module(name), target.natural_vector_size(hl.Float(32))
if function == "adams":
    inputs, output = autoscheduled(lambda: module.pipeline(lanes), target)
else:
    inputs, output = getattr(module, function)(lanes)
output.compile_to_static_library(prefix, inputs, f"halide_{name}", target)
Path(f"{prefix}.txt").write_text(f"Halide {importlib.metadata.version('halide')}, `{target}`")
