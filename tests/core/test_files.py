import pytest

from spacy_srl.core.files import write_atomically


def test_write_atomically_after_error_leaves_only_original_file(tmp_path):
    (path := tmp_path / "a").write_text("original")
    with pytest.raises(OSError), write_atomically(path) as temporary_path:
        temporary_path.write_text("incomplete")
        raise OSError
    assert [child.read_text() for child in tmp_path.iterdir()] == ["original"]
