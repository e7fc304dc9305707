"""What to do about each status."""

from ..families.pictures import Scene
from ..families.protocol import ModelFamily
from .limit import Limit
from .result import Status


def advice(status: Status, limit: Limit, family: ModelFamily, scene: Scene) -> str | None:
    if limit.remedy:
        return limit.remedy
    model = limit.problem.model
    could_have_fewer = getattr(model, "components", 1) > 1
    noun = getattr(model, "noun", "component")
    fewer = f"fewer {noun}es" if noun.endswith("s") else f"fewer {noun}s"
    if status is Status.STOPPED_EARLY:
        return "Use the parameters at the fixed point, which polished() and --json give."
    if status is Status.SADDLE:
        return "Start EM again from somewhere else."
    if status is Status.COLLAPSED:
        otherwise = f", or fit {fewer}" if could_have_fewer else ""
        general = f"Start EM from somewhere else{otherwise}."
        return family.collapse_advice(model, scene) or general
    if status is not Status.UNDETERMINED:
        return None
    if could_have_fewer:
        simpler = f"Fit {fewer}: this is common with more than the data support."
    elif "missing cells" in family.accepts:
        simpler = "Leave out the columns that miss the most cells."
    else:
        simpler = "Check that the data can determine every parameter."
    return f"{simpler} Or raise the limit (--max-steps)." if limit.ran_out else simpler
