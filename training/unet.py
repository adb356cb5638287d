"""The network that labels a plan."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from bisub.placement.readers.drawing.network import CLASSES

WIDTHS = (16, 32, 48, 80, 112)


def _convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, 1, bias=False),
        nn.BatchNorm2d(outputs, momentum=0.03),
        nn.ReLU(inplace=True),
    )


class Descent(nn.Module):
    """One level down: half the resolution, and residual convolutions there."""

    def __init__(self, inputs: int, outputs: int, depth: int) -> None:
        super().__init__()
        self.halve = _convolution(inputs, outputs, stride=2)
        self.residuals = nn.ModuleList(_convolution(outputs, outputs) for _ in range(depth))

    def forward(self, features: Tensor) -> Tensor:
        features = self.halve(features)
        for residual in self.residuals:
            features = features + residual(features)
        return features


class UNet(nn.Module):
    """A U-Net from RGB in 0..255 to class scores at half the resolution.

    It starts with a stride of two and keeps most of its weights at the coarse levels, where they
    cost little and see far. The picture's sides must be multiples of 32. `swing` scores the floor
    that doors sweep: it is only trained, so that the network learns to look for their arcs.
    """

    def __init__(self) -> None:
        super().__init__()
        levels = list(pairwise(WIDTHS))
        self.stem = _convolution(4, WIDTHS[0], size=4, stride=2)
        self.down = nn.ModuleList(
            Descent(*level, depth) for level, depth in zip(levels, (1, 3, 2, 2), strict=True)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in levels)
        self.up = nn.ModuleList(_convolution(fine, fine) for fine, _ in levels)
        self.head = nn.Conv2d(WIDTHS[0], len(CLASSES), 1)
        self.swing = nn.Conv2d(WIDTHS[0], 1, 1)

    def forward(self, rgb: Tensor) -> Tensor:
        return self.head(self.features(rgb))

    def features(self, rgb: Tensor) -> Tensor:
        ink = 1 - rgb / 255
        darkness = (ink[:, :1] + ink[:, 1:2] + ink[:, 2:]) / 3
        # Local contrast, saturated, makes a hairline as plain as a bold line.
        around = functional.avg_pool2d(darkness, 3, 1, 1, count_include_pad=False)
        inputs = torch.cat([ink, 0.4 * torch.tanh(16 * (darkness - around))], 1)
        skips = [self.stem(inputs.contiguous(memory_format=torch.channels_last))]
        for descent in self.down:
            skips.append(descent(skips[-1]))
        features = skips.pop()
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            features = up(functional.interpolate(narrow(features), scale_factor=2.0) + skips.pop())
        return features
