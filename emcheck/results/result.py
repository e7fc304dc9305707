"""What a check returns."""

from .records import ResultRecord
from .text import describe, describe_as_html


class Result(ResultRecord):
    """The verdict on one claim for one model, with its evidence. One seed gives one result."""

    __repr__ = describe
    _repr_html_ = describe_as_html
