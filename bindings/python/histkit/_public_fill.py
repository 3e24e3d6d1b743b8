from ._fill import fill_many
from ._gpu import DeviceCounts, cuda_available, gpu_bincounts, gpu_count, gpu_name
from ._jagged import Jagged

__all__ = [
    "DeviceCounts",
    "Jagged",
    "cuda_available",
    "fill_many",
    "gpu_bincounts",
    "gpu_count",
    "gpu_name",
]
