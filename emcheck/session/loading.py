"""Find claims: in the catalogue, by id, or in a user's Python file."""

import difflib
import importlib
import importlib.util
import sys
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType

import cloudpickle

from ..claims.claim import Claim
from ..claims.paper import Collection
from ..errors import EmcheckError, InputError
from ..files import path_from
from ..results.run import OWN_CLAIMS
from .discovery import found_in
lazy from ..audit import laws
lazy from ..audit.targets import Target

#: An origin that begins so names what was audited, as the command would from the report's folder.
AUDIT = "audit:"
#: In an origin, this parts a test file from the parameters of its fixtures.
VARIANT = "::"


@dataclass(frozen=True)
class Selection:
    """Claims that go into one report."""

    claims: list[Claim]
    #: See `Run.scope`.
    scope: str
    #: For each id outside the catalogue: its file, or a text that `claims_from` understands.
    origins: dict[str, Path | str] = field(default_factory=dict)
    #: What they were picked from, whose paper gives the report its front page.
    source: Collection = field(default_factory=lambda: Collection(()))
    #: The paper in the catalogue that the ids with no origin belong to.
    paper: str = ""
    #: Every claims file that the command loaded.
    files: Sequence[Path] = ()

    def origins_from(self, folder: Path) -> dict[str, str]:
        """Files are named relative to ``folder``, so that both can move."""
        return {
            id: str(path_from(folder, origin)) if isinstance(origin, Path) else origin
            for id, origin in self.origins.items()
        }

    def subject_from(self, folder: Path) -> str:
        """See `Run.subject`."""
        if self.scope == "claims" and self.source.paper is None:
            return OWN_CLAIMS
        return next(iter(self.origins_from(folder).values()), self.paper)


def catalogue(paper: str | None = None) -> Collection:
    """One paper's folder under ``theorems``, by default the default one."""
    theorems = importlib.import_module("emcheck.theorems")
    found: Collection = theorems.collection(paper or theorems.DEFAULT_PAPER)
    return found


def select(targets: Sequence[str], paper: str | None = None) -> list[Selection]:
    """The claims that ``emcheck verify`` was asked for. Ids pick among the files, if any."""
    named = [Path(t) for t in targets if t.endswith(".py") or Path(t).is_file()]
    ids = [target for target in targets if Path(target) not in named]
    files = list({file.resolve(): file for file in named}.values())
    loaded = {file: load_file(file) for file in files}
    _refuse_shared_helpers(files)
    own = [claim for found in loaded.values() for claim in found.claims]
    picked = {claim for id in ids for claim in with_id(own, id)} or set(own)
    foreign = [id for id in ids if not with_id(own, id)]
    parts = [_from_catalogue(foreign, paper, own)] if foreign or paper or not targets else []
    for file, found in loaded.items():
        claims = [claim for claim in found.claims if claim in picked]
        picked.difference_update(claims)  # Another file may import them.
        if claims:
            parts.append(Selection(claims, "claims", {claim.id: file for claim in claims}, found))
    return [replace(part, files=files) for part in _joined(parts)]


def _refuse_shared_helpers(files: Sequence[Path]) -> None:
    """Python imports a name once, so one folder's claims would run on another's helper."""
    claims_files = {file.resolve() for file in files}
    folders = {file.parent for file in claims_files}
    for name, module in list(sys.modules.items()) if len(folders) > 1 else []:
        homes = [f for f in folders if (f / f"{name}.py").is_file() or (f / name).is_dir()]
        is_helper = any(is_local(module, home) for home in homes)
        if len(homes) > 1 and is_helper and Path(module.__file__ or "") not in claims_files:
            raise InputError(
                f"{min(homes)} and {max(homes)} each have a module {name}; check their files in "
                "separate commands"
            )


def _from_catalogue(ids: Sequence[str], paper: str | None, own: Sequence[Claim]) -> Selection:
    source = catalogue(paper)
    for id in ids:
        if not with_id(source.claims, id):
            raise InputError(f"there is no claim or file {id!r}; {_hint(id, source, own)}")
    listed = [claim for id in ids for claim in with_id(source.claims, id)]
    claims = list(dict.fromkeys(listed or source.claims))
    scope = "catalogue" if len(claims) == len(source.claims) else "selection"
    return Selection(claims, scope, source=source, paper=source.name)


def _hint(id: str, source: Collection, own: Sequence[Claim]) -> str:
    for name in importlib.import_module("emcheck.theorems").papers():
        if with_id(catalogue(name).claims, id):
            return f"that id belongs to another paper, so add --paper {name}"
    close = difflib.get_close_matches(id, [claim.id for claim in [*source.claims, *own]], n=1)
    return f"did you mean {close[0]}?" if close else "`emcheck list` shows the catalogue"


def _joined(parts: list[Selection]) -> list[Selection]:
    """A user's paper has a report of its own. Other parts share one, unless they share an id."""
    apart = [part for part in parts if part.scope == "claims" and part.source.paper]
    rest = [part for part in parts if part not in apart]
    ids = [id for part in rest for id in {claim.id for claim in part.claims}]
    if len(rest) < 2 or len(set(ids)) < len(ids):
        return parts
    claims = [claim for part in rest for claim in part.claims]
    origins = {id: file for part in rest for id, file in part.origins.items()}
    return [Selection(claims, "claims", origins, paper=rest[0].paper), *apart]


def with_id(claims: Iterable[Claim], id: str) -> list[Claim]:
    """The claim ``id`` and its ``id/part`` claims."""
    return [claim for claim in claims if claim.id == id or claim.id.startswith(f"{id}/")]


def claims_from(origin: str | None, paper: str, folder: Path) -> list[Claim]:
    """The claims at an origin that was stored in ``folder/results.json``."""
    if origin is not None and origin.startswith(AUDIT):
        return laws(Target.named(origin.removeprefix(AUDIT), folder).load())
    if origin is None:
        return list(catalogue(paper).claims)
    return list(load_file(folder / origin.partition(VARIANT)[0]).claims)


def load_file(path: Path) -> Collection:
    """Run a Python file as a module, and give its claims."""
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
        for name in list(vars(module)):
            getattr(module, name)  # This completes a lazy import, which may be of a claim.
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
    if not (claims := tuple(each.bound() for each in found_in(module))):
        raise InputError(
            f"{path} has no claims; decorate a function with @ec.always(...) or the like"
        )
    return replace(Collection.of([module]), claims=claims)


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
