"""The global state as text or as a picture."""

from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from platoonbench.arrays import Floats
from platoonbench.envs.layout import layout
from platoonbench.readers.clock import clock_text
from platoonbench.world.network import Network
from platoonbench.world.settings import DAY_START

PICTURE = 400  # pixels a side


class Renderer:
    """`counts` are the trucks by edge and segment."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def text(self, counts: Floats, minute: int) -> str:
        lines = [
            f"{edge.tail} > {edge.head}: {' '.join(f'{count:.0f}' if count else '.' for count in segments)}"
            for edge, segments in zip(self.network.edges, counts, strict=True)
            if segments.any()
        ]
        return "\n".join([clock_text(DAY_START + minute), *lines])

    def picture(self, counts: Floats) -> Any:
        tails, heads = self._points[self.network.tails], self._points[self.network.heads]
        pen = ImageDraw.Draw(image := Image.new("RGB", (PICTURE, PICTURE), "white"))
        for tail, head in zip(tails, heads, strict=True):
            pen.line([*tail, *head], "#CCCCCC")
        for edge, segment in np.argwhere(counts):
            place = tails[edge] + (heads[edge] - tails[edge]) * segment / counts.shape[1]
            pen.circle(tuple(place), 3 * float(counts[edge, segment]) ** 0.5, "#0072B2")
        return np.array(image)

    @cached_property
    def _points(self) -> Floats:
        return np.asarray((10, PICTURE - 10) + (PICTURE - 20) * layout(self.network) * (1, -1))
