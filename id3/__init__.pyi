from .api.calculations import gain_table as gain_table
from .api.calculations import steps as steps
from .api.evaluation import compare as compare
from .api.evaluation import evaluate as evaluate
from .api.evaluation import report as report
from .api.evaluation import segments as segments
from .api.evaluation import sizes as sizes
from .api.information import conditional_entropy as conditional_entropy
from .api.information import entropy as entropy
from .api.information import gain_ratio as gain_ratio
from .api.information import information_gain as information_gain
from .api.information import split_information as split_information
from .api.large_tables import fit_lazy as fit_lazy
from .api.model_files import load as load
from .api.model_files import save as save
from .data.files.to_pandas import read_table as read_table
from .estimator import ID3Classifier as ID3Classifier
from .export.graphviz import draw as draw
from .export.graphviz import export_graphviz as export_graphviz
from .export.mermaid import export_mermaid as export_mermaid
from .export.python import export_python as export_python
from .export.rules import export_rules as export_rules
from .export.sql import export_sql as export_sql
from .export.text import export_text as export_text
from .model.new_rows.to_pandas import read_examples as read_examples
from .support.errors import InputError as InputError

__version__: str
