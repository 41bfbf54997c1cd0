"""Save a fitted estimator to a model file, and load it again."""

from typing import TYPE_CHECKING

from id3.data.tables.parameter_docs import with_parameter_docs
from id3.model.model import Fitted, model_of
from id3.model.storage.files import load_model, save_model
from id3.support import progress
from id3.support.safe_write import PathLike

if TYPE_CHECKING:
    from id3.estimator import ID3Classifier


@progress.shown("Saving")
@with_parameter_docs
def save(model: Fitted, path: PathLike) -> None:
    """Write a fitted tree to a JSON model file.

    The `id3` command reads the same format, and so will every later version of id3.

    Parameters
    ----------
    {model}
    path : str or path-like
        The file to write.

    See Also
    --------
    load : Read a model file.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier().fit(X, y)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     id3.save(model, Path(folder, "tree.json"))
    ...     print([file.name for file in Path(folder).iterdir()])
    ['tree.json']
    """
    save_model(model_of(model), path)


@progress.shown("Loading")
def load(path: PathLike) -> "ID3Classifier":
    """Read a JSON model file, and return it as a fitted estimator.

    A model file contains no code, and its contents are checked as it is read.

    Parameters
    ----------
    path : str or path-like
        A file that was written by `save` or by the command ``id3 fit``.

    Returns
    -------
    ID3Classifier
        The fitted estimator.

    See Also
    --------
    save : Write a model file.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     id3.save(id3.ID3Classifier().fit(X, y), Path(folder, "tree.json"))
    ...     model = id3.load(Path(folder, "tree.json"))
    >>> model.get_n_leaves()
    5
    """
    from id3.estimator import ID3Classifier

    return ID3Classifier.from_model(load_model(path))
