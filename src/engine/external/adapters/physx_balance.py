"""Finds unknown forces from the balance of momentum of the bodies on which they act.

Over a step h, each body obeys  m Δv / h = Σ f  and  I Δω / h + ω × I ω = Σ τ.  With the known
forces on one side that is A x = b. It may not determine x, and it holds only nearly. So each
unknown has a likely value x₀ and a spread s, each equation has an error e, and x minimises

    Σ ((A x − b) / e)² + Σ ((x − x₀) / s)².
"""

import math
from typing import NamedTuple

import numpy as np

from .model import Json, State, times_inertia
from .physx_build import Piece
from .vectors import ZERO, Vector, add, cross, rotate, scale, sub

# The errors of a balance, as shares of the forces in it: rounding, and that friction acts at
# anchors, which are only near the points of contact.
ROUNDING_ERROR, ANCHOR_ERROR = 1e-5, 1e-2
SINGLE = np.finfo(np.float32)
# The spread of a force that may be any, and the least that the forces on its bodies count for, as
# multiples of the largest force. Double precision resolves their ratio.
ANY_FORCE, LEAST_SIZE = 1e2, 1e-4

# What a force acts on, and what takes its reaction. Fixed bodies are not in the balance.
Ends = tuple[Piece | None, Piece | None]


class Wrench(NamedTuple):
    point: Vector
    force: Vector
    torque: Vector = ZERO

    def about(self, centre: Vector, sign: float) -> list[float]:
        torque = add(self.torque, cross(sub(self.point, centre), self.force))
        return [sign * own for own in (*self.force, *torque)]


class Account:
    """One body's balance."""

    def __init__(self, centre: Vector, body: Json, error: float) -> None:
        self.centre, self.radius = centre, math.sqrt(max(body["inertia"]) / body["mass"])
        # What the unknowns must add up to, and the sum of the sizes of the known forces.
        self.missing, self.size = [0.0] * 6, float(SINGLE.tiny)
        self.force_error = self.torque_error = error

    def add(self, wrench: Wrench, sign: float) -> None:
        terms = wrench.about(self.centre, sign)
        self.missing = [own - term for own, term in zip(self.missing, terms, strict=True)]
        self.size += math.hypot(*terms[:3]) + math.hypot(*terms[3:]) / self.radius

    def errors(self) -> list[float]:
        return [self.size * self.force_error] * 3 + [
            self.size * self.radius * self.torque_error
        ] * 3


class Balance:
    def __init__(self, step: float) -> None:
        self.step = step
        self.accounts: dict[Piece, Account] = {}
        # Each is a multiple of a wrench. One with no spread may be any.
        self.unknowns: list[tuple[Ends, Wrench, float | None]] = []
        self.likely: list[float] = []

    def open(self, piece: Piece, body: Json, share: float, old: State, new: State) -> None:
        """Enters a piece that has a share of a body's mass, with its states around the step."""
        # A link's new velocity is that of its new pose, which has turned by this angle.
        turned = self.step * math.hypot(*new.spin) if piece.is_link else 0.0
        account = self.accounts[piece] = Account(old.position, body, ROUNDING_ERROR + turned)

        def momentum(spin: Vector) -> Vector:
            return rotate(old.orientation, times_inertia(body, old.direction(scale(spin, share))))

        mass_rate = share * body["mass"] / self.step
        torque = momentum(scale(sub(new.spin, old.spin), 1.0 / self.step))
        torque = add(torque, cross(old.spin, momentum(old.spin)))
        force = scale(sub(new.velocity, old.velocity), mass_rate)
        account.add(Wrench(old.position, force, torque), -1.0)
        # A fast body's velocity is rounded coarsely, however small the forces on it are.
        speed = math.hypot(*new.velocity) + account.radius * math.hypot(*new.spin)
        account.size += float(SINGLE.eps) * mass_rate * speed / account.force_error

    def _signed(self, ends: Ends) -> list[tuple[Account, float]]:
        pairs = zip(ends, (1.0, -1.0), strict=True)
        return [(self.accounts[end], sign) for end, sign in pairs if end in self.accounts]

    def known(self, ends: Ends, wrench: Wrench) -> None:
        for account, sign in self._signed(ends):
            account.add(wrench, sign)

    def unknown(
        self, ends: Ends, wrench: Wrench, spread: float | None = None, likely: float = 0.0
    ) -> int:
        """Returns its place in the solution."""
        if likely:
            self.known(ends, Wrench(wrench.point, *(scale(own, likely) for own in wrench[1:])))
        self.unknowns.append((ends, wrench, spread))
        self.likely.append(likely)
        return len(self.unknowns) - 1

    def anchor(self, ends: Ends) -> None:
        """Announces that friction acts between these."""
        for account, _ in self._signed(ends):
            account.torque_error = account.force_error + ANCHOR_ERROR

    def solve(self) -> list[float]:
        if not self.unknowns:
            return []
        accounts = list(self.accounts.values())
        rows = {account: 6 * number for number, account in enumerate(accounts)}
        # A light link may pass on the largest force there is, at the longest arm.
        largest = max(own.size for own in accounts)
        reach = max(own.radius + math.dist(own.centre, accounts[0].centre) for own in accounts)
        matrix, spreads = np.zeros((6 * len(accounts), len(self.unknowns))), []
        for column, (ends, wrench, spread) in enumerate(self.unknowns):
            for account, sign in self._signed(ends):
                row = rows[account]
                matrix[row : row + 6, column] = wrench.about(account.centre, sign)
                if spread is None:
                    account.size = max(account.size, LEAST_SIZE * largest)
            any_size = ANY_FORCE * largest * (1.0 if any(wrench.force) else reach)
            spreads.append(any_size if spread is None else spread)
        errors = np.ravel([account.errors() for account in accounts])
        missing = np.ravel([account.missing for account in accounts])
        scaled = matrix * spreads / errors[:, None]
        if not np.isfinite([scaled.sum(), missing.sum()]).all():
            return [math.nan] * len(spreads)
        left, values, right = np.linalg.svd(scaled, full_matrices=False)
        found = (missing / errors) @ left * (values / (values**2 + 1.0)) @ right
        return list((found * spreads + self.likely).tolist())
