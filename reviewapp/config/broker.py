"""The embedded broker."""

import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem


class _Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        """kombu's reader takes no lock and could meet half a message, so each is written aside and then moved in."""
        aside = Path(self.transport_options["data_folder_out"]) / uuid.uuid4().hex
        aside.mkdir()
        self.data_folder_out = str(aside)
        super()._put(queue, payload, **kwargs)
        for file in aside.iterdir():
            file.rename(Path(self.data_folder_in) / file.name)
        aside.rmdir()


class Transport(filesystem.Transport):
    Channel = _Channel
