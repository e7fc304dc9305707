"""The forward and backward passes of a hidden Markov chain, in the layout of `posterior`.

θ begins with the initial law and the transitions. `smooth` works on scaled numbers, and gives up if
underflow could have lost a path that matters. `smooth_in_logs` loses none, but is slower.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Array
from .compiler import inline, kernel
from .elementary import exp
from .lanes import filled, lane, load, store, total
from .posterior import STRIP

#: As long as the rows of the transitions once they are padded, which is a power of two.
Padded = tuple[int, ...]

# The forward terms are scaled back to a sum of 1 once they have shrunk this far.
_SMALL = 1e-20
# What underflows is below 1e-300. One scaling and the rows after it may each magnify that by
# this much, and it is still lost in rounding.
_MAGNIFICATION = 1e135
# Added to the backward terms, these make them upper bounds on the exact ones.
_LOST, _LOST_AND_SCALED = 1e-300, 1e-300 * _MAGNIFICATION


@kernel
def begin(joint: Array, ends: NDArray[np.intp], theta: Array) -> None:
    """Add the log of the initial law to the log-densities of each sequence's first row."""
    for b in range(len(joint)):
        for k in range(joint.shape[2]):
            start, log_initial = 0, math.log(theta[b, k])
            for end in ends:
                joint[b, start // STRIP, k, start % STRIP] += log_initial
                start = end


@kernel
def smooth(
    densities: Array,
    ends: NDArray[np.intp],
    theta: Array,
    moves: Array,
    loglik: Array,
    filtered: Array,
    room: Array,
    width: Padded,
) -> bool:
    """Overwrite ``densities`` with P(state | all rows), and add to ``loglik``; or return False.

    ``moves`` gets the expected counts of first states, and then of the moves from each state.
    ``filtered`` is room for a row of states at each step, and ``room`` for three padded matrices.
    """
    states = densities.shape[2]
    transitions, transposed, gradient = room[0], room[1], room[2]
    for b in range(len(densities)):
        for i in range(states):
            for j in range(states):
                transitions[i, j] = transposed[j, i] = theta[b, (1 + i) * states + j]
                gradient[j, i] = 0.0
        rest = _forward(densities[b], ends, transitions, filtered, width)
        if math.isnan(rest):
            if math.isfinite(loglik[b]):
                return False
            loglik[b] = math.nan  # θ is outside the space, which logarithms cannot mend
            continue
        if not _backward(densities[b], ends, transposed, filtered, gradient, width):
            return False
        loglik[b] += rest
        for i in range(states):
            for j in range(states):
                moves[b, 1 + i, j] = transitions[i, j] * gradient[j, i]
        _finish(densities[b], ends, moves[b])
    return True


@inline
def _finish(posterior: Array, ends: NDArray[np.intp], moves: Array) -> None:
    """Count the sequences that begin in each state into ``moves[0]``, and clear the padding."""
    for k in range(posterior.shape[1]):
        start = 0
        for end in ends:
            moves[0, k] += posterior[start // STRIP, k, start % STRIP]
            start = end
        for t in range(start, len(posterior) * STRIP):
            posterior[t // STRIP, k, t % STRIP] = 0.0


@kernel
def maximise_chain(moves: Array, emissions: Array, theta: Array) -> None:
    """θ for each data set: each row of its ``moves`` over that row's sum, then its emissions."""
    batch, rows, states = moves.shape
    for b in range(batch):
        for i in range(rows):
            whole = 0.0
            for j in range(states):
                whole += moves[b, i, j]
            for j in range(states):
                theta[b, i * states + j] = moves[b, i, j] / whole
        for place in range(emissions.shape[1]):
            theta[b, rows * states + place] = emissions[b, place]


@kernel
def walk(
    cumulative: Array, draws: Array, ends: NDArray[np.intp], labels: NDArray[np.int64]
) -> None:
    """States from uniform ``draws``, given running sums of the initial law and each transition."""
    start = 0
    for end in ends:
        row = 0
        for t in range(start, end):
            state = 0
            while state < cumulative.shape[1] - 1 and draws[t] >= cumulative[row, state]:
                state += 1
            labels[t], row = state, 1 + state
        start = end


@inline
def _forward(
    densities: Array, ends: NDArray[np.intp], transitions: Array, filtered: Array, width: Padded
) -> float:
    """The log-likelihood, or NaN. ``filtered[t]`` gets a multiple of P(state | rows up to t).

    Scaling is applied to ``densities`` too.
    """
    states = densities.shape[1]
    start, log_likelihood = 0, 0.0
    for end in ends:
        predicted = filled(1.0, width)
        for t in range(start, end):
            row, strip, place = _split(t)
            following, chance = filled(0.0, width), 0.0
            for k in range(len(width)):  # of a constant length, this loop is unrolled
                if k == states:
                    break
                density = densities[strip, k, place]
                filtered[row, k] = joint = lane(predicted, k) * density
                chance += joint
                following += load(transitions, (k,), width) * joint
            predicted = following
            if not chance > _SMALL or t == end - 1:
                if not chance * _MAGNIFICATION > 1:
                    return math.nan
                log_likelihood += math.log(chance)
                predicted /= chance
                for k in range(states):
                    densities[strip, k, place] /= chance
                    filtered[row, k] /= chance
        start = end
    return log_likelihood


@inline
def _backward(
    densities: Array,
    ends: NDArray[np.intp],
    transposed: Array,
    filtered: Array,
    gradient: Array,
    width: Padded,
) -> bool:
    """After `_forward`, overwrite ``densities`` with P(state | all rows). True if that is sound.

    ``gradient[j, i]`` gains the derivative of the log-likelihood in the transition from i to j.
    Its padding gains nonsense, since a load from ``filtered`` runs on into the following rows.
    """
    states = densities.shape[1]
    start, sizes = 0, filled(0.0, width)
    for end in ends:
        later = filled(1.0, width)
        for t in range(end - 1, start - 1, -1):
            row, strip, place = _split(t)
            earlier, before = filled(_LOST, width), filled(0.0, width)
            if t > start:
                before = load(filtered, (t - 1,), width)
            for k in range(len(width)):
                if k == states:
                    break
                ratio = lane(later, k) * (densities[strip, k, place] + _LOST_AND_SCALED)
                earlier += load(transposed, (k,), width) * ratio
                store(gradient, (k,), load(gradient, (k,), width) + before * ratio)
                densities[strip, k, place] = filtered[row, k] * lane(later, k)
            sizes += later
            later = earlier
        start = end
    return total(sizes) < _MAGNIFICATION


@inline
def _split(t: int) -> tuple[np.uintp, np.uintp, np.uintp]:
    """A row, its strip and its place. Unsigned, they need no test for counting from the end."""
    return np.uintp(t), np.uintp(t // STRIP), np.uintp(t % STRIP)


@kernel
def smooth_in_logs(
    joint: Array, ends: NDArray[np.intp], log_transitions: Array, filtered: Array, moves: Array
) -> float:
    """As `smooth`, from the log-densities of one data set. Returns the log-likelihood."""
    states = joint.shape[1]
    start, log_likelihood, terms = 0, 0.0, np.empty(states)
    for end in ends:
        for t in range(start, end):
            for j in range(states):
                filtered[t, j] = joint[t // STRIP, j, t % STRIP]
                if t > start:
                    for i in range(states):
                        terms[i] = filtered[t - 1, i] + log_transitions[i, j]
                    filtered[t, j] += _exp_shares(terms)
            for j in range(states):
                terms[j] = filtered[t, j]
            chance = _exp_shares(terms)
            log_likelihood += chance
            for j in range(states):
                filtered[t, j] -= chance
                joint[t // STRIP, j, t % STRIP] = terms[j] if t == end - 1 else 0.0
        # Each state hands its probability back to the states that may have led to it.
        for t in range(end - 1, start, -1):
            for j in range(states):
                for i in range(states):
                    terms[i] = filtered[t - 1, i] + log_transitions[i, j]
                _exp_shares(terms)
                for i in range(states):
                    move = terms[i] * joint[t // STRIP, j, t % STRIP]
                    moves[1 + i, j] += move
                    joint[(t - 1) // STRIP, i, (t - 1) % STRIP] += move
        start = end
    _finish(joint, ends, moves)
    return log_likelihood


@inline
def _exp_shares(terms: Array) -> float:
    """Overwrite logarithms with shares of their sum, or zeros. Returns the log of that sum."""
    top, whole = -1e300, 0.0
    for term in terms:
        top = max(top, term)
    for i in range(len(terms)):
        terms[i] = exp(terms[i] - top)
        whole += terms[i]
    for i in range(len(terms)):
        terms[i] /= max(whole, 1.0)
    return top + math.log(whole)
