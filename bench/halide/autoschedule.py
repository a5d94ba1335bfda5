"""Has Halide's Adams 2019 autoscheduler schedule a pipeline whose file schedules it already."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import halide as hl

# All but `bound`, which states a fact.
DIRECTIVES = """
    align_bounds align_extent align_storage compute_at compute_root compute_with fold_storage fuse
    hoist_storage hoist_storage_root never_partition never_partition_all parallel partition prefetch
    reorder reorder_storage split store_at store_in store_root tile unroll vectorize
""".split()
# The size that is timed, innermost first.
IMAGE = (2560, 1536, 3)
TABLES = {"matrix": (4, 3), "curve": (1024,)}


@contextmanager
def directives_ignored() -> Iterator[None]:
    """So that both contenders share one text of the algorithm."""
    methods = [(kind, name) for kind in (hl.Func, hl.Stage) for name in DIRECTIVES]
    saved = {method: getattr(*method) for method in methods if hasattr(*method)}
    for method in saved:
        setattr(*method, lambda self, *arguments, **options: self)
    try:
        yield
    finally:
        for method, original in saved.items():
            setattr(*method, original)


def autoscheduled(
    define: Callable[[], tuple[list, hl.Func]], target: hl.Target
) -> tuple[list, hl.Func]:
    with directives_ignored():
        inputs, output = define()
    for each in (*inputs, output):
        if isinstance(each, hl.Param):
            each.set_estimate(1.0)
        else:
            extents = TABLES.get(each.name(), IMAGE[: each.dimensions()])
            each.set_estimates([(0, extent) for extent in extents])
    hl.load_plugin(str(next(Path(hl.__file__).parent.glob("lib*/libautoschedule_adams2019.so"))))
    settings = {"parallelism": str(len(os.sched_getaffinity(0)))}
    hl.Pipeline(output).apply_autoscheduler(target, hl.AutoschedulerParams("Adams2019", settings))
    return inputs, output
