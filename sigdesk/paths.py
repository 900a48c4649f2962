"""Where the shipped models and resources lie: inside an installed package, or beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

MODELS = _ROOT / "models"
RESOURCES = _ROOT / "resources"
