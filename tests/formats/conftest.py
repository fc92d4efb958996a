import pytest

import tickbit as tb


@pytest.fixture
def read_text(tmp_path):
    """Read text or bytes as a file of this name."""

    def read(content, name="input", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tb.read(path, **options)

    return read
