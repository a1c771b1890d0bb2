import pytest

import equisel as es


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    """Loads text as if from a file: `read("3,0\\n1,1", kind="symmetric")`."""
    return lambda text, suffix=".csv", **settings: es.load(write("a" + suffix, text), **settings)
