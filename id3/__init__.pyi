from .api import compare as compare
from .api import conditional_entropy as conditional_entropy
from .api import entropy as entropy
from .api import evaluate as evaluate
from .api import fit_lazy as fit_lazy
from .api import gain_ratio as gain_ratio
from .api import gain_table as gain_table
from .api import information_gain as information_gain
from .api import load as load
from .api import report as report
from .api import save as save
from .api import segments as segments
from .api import sizes as sizes
from .api import split_information as split_information
from .api import steps as steps
from .data.files.to_pandas import read_table as read_table
from .estimator import ID3Classifier as ID3Classifier
from .export.graphviz import draw as draw
from .export.graphviz import export_graphviz as export_graphviz
from .export.mermaid import export_mermaid as export_mermaid
from .export.python import export_python as export_python
from .export.sql import export_sql as export_sql
from .export.text import export_rules as export_rules
from .export.text import export_text as export_text
from .model.examples_frame import read_examples as read_examples
from .support.errors import InputError as InputError

__version__: str
