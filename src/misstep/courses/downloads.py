"""Fetches public data, on the user's request."""

import shutil
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from misstep.core.errors import Unfinished

_PATIENCE_SECONDS = 60


def is_address(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def download(address: str, path: Path, *, optional: bool = False) -> None:
    try:
        with urlopen(address, timeout=_PATIENCE_SECONDS) as response, path.open("wb") as file:
            shutil.copyfileobj(response, file)
            if response.length:
                raise HTTPException("the connection ended early")
    except (OSError, HTTPException, ValueError) as error:
        if not (optional and isinstance(error, HTTPError) and error.code == 404):
            raise Unfinished(
                f"{address} could not be downloaded ({error}). Try again, or fetch it yourself and name its folder."
            ) from None
