import json

import pytest

TWO_CLASSES = "from/to,a,b,c,d\na,1,0,0,0\nb,1/5,1/2,3/10,0\nc,0,0,0,1\nd,0,0,1/3,2/3"


@pytest.fixture
def matrix(tmp_path):
    path = tmp_path / "matrix.csv"
    path.write_text(TWO_CLASSES)
    return path


@pytest.mark.parametrize(
    ("options", "law"), [([], [1, 0, 1 / 4, 3 / 4]), (["--start", "b"], [2 / 5, 0, 3 / 20, 9 / 20])]
)
def test_closed_classes_and_their_laws(equisel, matrix, options, law):
    found = json.loads(equisel("stable", matrix, "--json", *options).out)
    assert found["classes"] == [["a"], ["c", "d"]]
    assert found["stationary"]["values"] == pytest.approx(law)


def test_the_text(equisel, matrix):
    assert "2 closed classes: {a}, {c, d}\nLeft for good: b\n" in equisel("stable", matrix).out
    matrix.write_text("from/to,sun,rain\nsun,0.9,0.1\nrain,0.4,0.6")
    assert "  sun   0.8\n  rain  0.2" in equisel("stable", matrix).out


def test_what_does_not_apply(equisel, matrix):
    assert "Use equisel stable" in equisel("cycles", matrix).err
    assert "no --rule" in equisel("stable", matrix, "--rule", "metropolis").err
    assert "every start" in equisel("stable", "stag-hunt", "--start", "S,S").err
