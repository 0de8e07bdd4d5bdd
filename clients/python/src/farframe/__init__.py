"""Client for farframe, the remote render service: colour, depth and ids as NumPy arrays."""

from .assets import Asset
from .batch import Batch, Stack
from .client import Client, StoredScene
from .daemon import LocalClient, local
from .frame import Frame
from .problem import FarframeWarning, Problem
from .queries import Hits
from .rpc import Socket
from .signing import sign_url
from .stream import Stream

__version__ = "1.0.0"

__all__ = [
    "Asset",
    "Batch",
    "Client",
    "FarframeWarning",
    "Frame",
    "Hits",
    "LocalClient",
    "Problem",
    "Socket",
    "Stack",
    "StoredScene",
    "Stream",
    "local",
    "sign_url",
]
