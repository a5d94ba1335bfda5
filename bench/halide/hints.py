"""What several pipelines share."""

import halide as hl


def prefetch(stage, image, at, along, distance):
    """In each iteration of `at`, asks for what is read `distance` iterations of `along` later."""
    # Given by position, the image would be taken for a Func, and the request dropped.
    options = {"image": image, "at": at, "from": along, "offset": distance}
    stage.prefetch(**options, strategy=hl.PrefetchBoundStrategy.NonFaulting)
