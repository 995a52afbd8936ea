from . import allennlp as allennlp
from .components.user_constraints import ConstraintProblem as ConstraintProblem
from .core.errors import FormatError as FormatError
from .core.errors import ModelError as ModelError
from .core.errors import SrlError as SrlError
from .core.trees import Tree as Tree
from .formats.bio import to_bio as to_bio
from .formats.conll import from_conll as from_conll
from .formats.conll import to_conll as to_conll
from .formats.html import render as render
from .formats.json import from_json as from_json
from .formats.json import to_json as to_json
from .formats.rows import to_rows as to_rows
from .formats.rows import write_csv as write_csv
from .formats.span_groups import to_span_groups as to_span_groups
from .formats.statements import to_statements as to_statements
from .formats.text import to_text as to_text
from .formats.triples import to_triples as to_triples
from .meaning.candidates import Candidates as Candidates
from .meaning.candidates import CandidateSpan as CandidateSpan
from .meaning.events import Event as Event
from .meaning.frames import Argument as Argument
from .meaning.frames import Frame as Frame
from .meaning.rolesets import Roleset as Roleset
from .meaning.rolesets import rolesets as rolesets

__version__: str
