"""Find claims: in the catalogue, by id, or in a user's Python file."""

import difflib
import importlib
import importlib.util
import sys
import traceback
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

import cloudpickle

from ..claims.claim import Claim
from ..claims.paper import Collection
from ..errors import EmcheckError, InputError

#: An origin that begins so names what was audited, as the command would from the report's folder.
AUDIT = "audit:"


@dataclass(frozen=True)
class Selection:
    claims: list[Claim]
    #: See `Run.scope`.
    scope: str
    #: For each id outside the catalogue: its file, or a text that `claims_from` understands.
    origins: dict[str, Path | str] = field(default_factory=dict)
    #: What they were picked from, whose paper gives the report its front page.
    source: Collection = field(default_factory=lambda: Collection(()))

    def __post_init__(self) -> None:
        labels = Counter(
            (claim.id, family.name if family else None)
            for claim in self.claims
            for family in claim.models or [None]
        )
        if repeated := [id for (id, _), count in labels.items() if count > 1]:
            raise InputError(f"two claims have the id {repeated[0]!r}; rename one")


def catalogue(paper: str | None = None) -> Collection:
    """One paper's folder under ``theorems``, by default the default one."""
    theorems = importlib.import_module("emcheck.theorems")
    found: Collection = theorems.collection(paper or theorems.DEFAULT_PAPER)
    return found


def select(targets: Sequence[str], paper: str | None = None) -> Selection:
    """The claims that ``emcheck verify`` was asked for. Ids pick among the files, if any."""
    files = [Path(t) for t in targets if t.endswith(".py") or Path(t).is_file()]
    ids = [target for target in targets if Path(target) not in files]
    loaded = {file: load_file(file) for file in dict.fromkeys(files)}
    own = [(claim, file) for file, found in loaded.items() for claim in found.claims]
    own_claims = [claim for claim, _ in own]
    picked = [claim for id in ids for claim in with_id(own_claims, id)]
    foreign = [id for id in ids if not with_id(own_claims, id)]
    known = list(catalogue(paper).claims) if foreign or not targets else []
    for id in foreign:
        if not with_id(known, id):
            close = difflib.get_close_matches(id, [claim.id for claim in known + own_claims], n=1)
            hint = f"did you mean {close[0]}?" if close else "`emcheck list` shows the catalogue"
            raise InputError(f"there is no claim or file {id!r}; {hint}")
    listed = [claim for id in foreign for claim in with_id(known, id)] if targets else known
    claims = list(dict.fromkeys([*listed, *(picked or own_claims)]))
    scope = "claims" if files else "catalogue" if len(claims) == len(known) else "selection"
    origins: dict[str, Path | str] = {claim.id: file for claim, file in own if claim in claims}
    sources = [*loaded.values(), *([catalogue(paper)] if known else [])]
    # A front page speaks for one paper, so claims from several places get none.
    return Selection(claims, scope, origins, sources[0] if len(sources) == 1 else Collection(()))


def with_id(claims: Iterable[Claim], id: str) -> list[Claim]:
    """The claim ``id`` and its ``id/part`` claims."""
    return [claim for claim in claims if claim.id == id or claim.id.startswith(f"{id}/")]


def claims_from(origin: str | None, folder: Path) -> list[Claim]:
    """The claims at an origin that was stored in ``folder/results.json``."""
    if origin is not None and origin.startswith(AUDIT):
        from ..audit import laws
        from ..audit.targets import Target

        return laws(Target.named(origin.removeprefix(AUDIT), folder).load())
    return list((catalogue() if origin is None else load_file(folder / origin)).claims)


def load_file(path: Path) -> Collection:
    """Run a Python file as a module, and give the claims at its top level."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    location = path.resolve()
    if str(location.parent) not in sys.path:
        sys.path.append(str(location.parent))
    module = ModuleType(_free_name(location))
    module.__file__ = str(location)
    loaded_before = set(sys.modules)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, location, "exec"), vars(module))
    except SyntaxError as error:
        where = f"{Path(error.filename or path).name}:{error.lineno or 1}"
        raise InputError(f"{where}: syntax error: {error.msg}") from error
    except (Exception, SystemExit) as error:
        lines = [
            n for f, n in traceback.walk_tb(error.__traceback__) if f.f_globals is vars(module)
        ]
        kind = "" if isinstance(error, EmcheckError) else f"{type(error).__name__}: "
        raise InputError(f"{path.name}:{lines[-1] if lines else 1}: {kind}{error}") from error
    send_by_value(set(sys.modules) - (loaded_before - {module.__name__}), location.parent)
    if not (found := Collection.of([module])).claims:
        raise InputError(
            f"{path} has no claims; decorate a function with @ec.always(...) or the like"
        )
    return found


def send_by_value(modules: Iterable[str], folder: Path) -> None:
    """Have the user's own modules among these travel to workers, which may not have the files."""
    for name in modules:
        if is_local(sys.modules[name], folder):
            cloudpickle.register_pickle_by_value(sys.modules[name])


def is_local(module: ModuleType, folder: Path) -> bool:
    """Whether a module is the user's own code, imported from ``folder`` and not installed."""
    file = getattr(module, "__file__", None)
    if not isinstance(file, str) or not Path(file).is_relative_to(folder):
        return False
    top = Path(file).relative_to(folder).parts[0].removesuffix(".py")
    package = module.__name__.partition(".")[0]
    return package != "emcheck" and file.endswith(".py") and package.strip("_") == top.strip("_")


def _free_name(location: Path) -> str:
    """The file's own name, unless that would shadow a library."""
    name = location.stem
    while name.isidentifier():
        known = sys.modules.get(name)
        spec = None if known else importlib.util.find_spec(name)
        home = getattr(known, "__file__", "built-in") if known else spec and spec.origin
        if home in (None, str(location)):
            break
        name += "_"
    return name
