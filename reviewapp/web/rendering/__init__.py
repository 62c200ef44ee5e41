"""The one renderer for imported text. Whatever a model wrote is shown, and never run or fetched."""

from reviewapp.web.rendering.material import lay_out
from reviewapp.web.rendering.values import render_value

__all__ = ["lay_out", "render_value"]
