"""These tests are of an installed wheel. Each runs in an empty folder, with a cache of its own."""

from pathlib import Path

import pytest

GLIDE = """\
# Gliding ball

```toml params
speed = 2
hint = "'none'"
held = false
```

```toml scene
[body.ball]
sphere = 0.1
velocity = ["speed", 0, 0]
```

```toml run glide
duration = 0.1
trace = ["ball.x"]
trace_every = 0.05

[measure]
distance = "ball.dx"
```

```toml check
name = "It goes 20 cm"
value = "distance"
expect = 0.2
abs = 1e-5
```
"""


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    folder = tmp_path / "my Übung, 摩擦"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("STUDY_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("STUDY_PYTHON", raising=False)
    return folder


@pytest.fixture
def glide() -> str:
    """A study's text. Its one check passes only at the `speed` that it has."""
    return GLIDE
