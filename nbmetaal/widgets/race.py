"""Policies side by side against the simulated crowd, for teaching."""

from __future__ import annotations

import dataclasses
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets
import pandas as pd

from nbmetaal import demo
from nbmetaal.core.stored import name_of
from nbmetaal.core.tasks import KINDS, Prices
from nbmetaal.experiments import Crowd, Problem, f1_auc
from nbmetaal.policies import GL, MBCB, GenModify, LabelActive, Policy, RoundRobin
from nbmetaal.report.charts import Chart, Scale, Series
from nbmetaal.session import Session
from nbmetaal.widgets.drawing import Look
from nbmetaal.widgets.live import Board, LiveFigure, Part

STEPS = 40
SKEWS = (1, 9, 49, 99, 249, 499)
EXPLORATIONS = (0, 0.001, 0.01, 0.1, 1, 10, 100)
PRICES = (0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.25, 0.5, 1.0)
PRICE_NAMES = {"label": "Price to label", "generate": "Price to write", "negate": "Price to edit"}
MEASURES: dict[str, tuple[str, str, Scale]] = {
    "f1": ("F1 on the test set", "how good the model is", "share"),
    "positives": ("Positives", "found or written", "count"),
    "writing": ("Spent on writing", "as a share of all", "share"),
    "yield": ("Yield", "positives among the labelled", "percent"),
}


class Runner:
    """One policy's session, and its measures after each step."""

    def __init__(self, problem: Problem, seed: int, **settings: Any) -> None:
        self._problem = problem
        self._crowd = Crowd(problem.truth, problem.written, problem.edits, seed=seed)
        self.session = Session(problem.pool, None, target=problem.target, seed=seed, **settings)
        self.points: list[dict[str, Any]] = [{"spent": 0.0, "f1": 0.0, "positives": 0, "writing": None, "yield": None}]

    def advance(self, until: float) -> None:
        session = self.session
        if not session.run(self._crowd, until=until, progress=False) or not session.spent:
            return
        examples = session.history.examples.values()
        labels = [example.label for example in examples if not example.written]
        point = {
            "spent": session.spent,
            "f1": session.score(self._problem.test, self._problem.test_truth)["f1"],
            "positives": sum(example.label for example in examples),
            "writing": sum(example.cost for example in examples if example.written) / session.spent,
            "yield": sum(labels) / len(labels) if labels else None,
        }
        self.points.append(point)


class Race(ipywidgets.VBox):
    """Runs several policies on one problem, with play, pause and step. Moving a slider starts again.

    Parameters
    ----------
    policies
        A list, or a dict by name. By default MB-CB and three baselines, in batches of ten.
    problem
        A function from a skew to an `experiments.Problem`. By default the synthetic demo.
    skew
        The negatives for each positive.
    budget
        What each policy may spend.
    prices
        The prices to begin with.
    seed
        The source of all randomness.
    settings
        Further arguments for each policy's `Session`.

    Examples
    --------
    >>> race = nm.Race([nm.policies.GL(batch=2)], problem=lambda skew: nm.demo.problem(300, skew), skew=9, budget=0.6)
    >>> race.finish()["positives"].tolist()
    [0, 1, 2, 3, 4]
    """

    def __init__(
        self,
        policies: Iterable[Policy] | Mapping[str, Policy] | None = None,
        *,
        problem: Callable[[Any], Problem] | None = None,
        skew: float = 49,
        budget: float = 20,
        prices: Prices | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        if not 0 < budget < float("inf"):
            raise ValueError(f"A race needs a budget above zero; got {budget!r}.")
        self.policies, self.budget, self.playing = _named(policies), budget, False
        self._problem = problem or (lambda skew: demo.problem(10_000, skew, seed))
        self._settings: dict[str, Any] = settings | {"seed": seed, "budget": budget}
        self._lock = threading.RLock()
        self._runners: dict[str, Runner] = {}
        self.steps = 0
        self._prices = prices or Prices()
        self.controls = self._sliders(skew)
        self._buttons = {name: ipywidgets.Button(description=name) for name in ("Play", "Step", "Restart")}
        self._buttons["Play"].button_style = "primary"
        self._buttons["Play"].on_click(self._guarded(lambda: self.pause() if self.playing else self.play()))
        self._buttons["Step"].on_click(self._guarded(self.pause, self.step))
        self._buttons["Restart"].on_click(self._guarded(self.restart))
        self._status = ipywidgets.Label()
        self.chart = LiveFigure(self._board, self._lock)
        self.chart.on_request = self._guarded(self._on_request)
        for slider in self.controls.values():
            slider.observe(self._guarded(self.restart), "value")
        wrapping = ipywidgets.Layout(flex_flow="row wrap")
        controls = ipywidgets.Box([*self._buttons.values(), *self.controls.values()], layout=wrapping)
        super().__init__([controls, self._status, self.chart])
        self.add_class("nbmetaal-race")
        self.restart()

    @property
    def sessions(self) -> dict[str, Session]:
        """Each policy's session so far. `nm.Dashboard` shows why one chose as it did."""
        return {name: runner.session for name, runner in self._runners.items()}

    @property
    def figure(self) -> Any:
        """The charts as they are now, as a plain plotly figure."""
        return self.chart.figure

    def results(self) -> pd.DataFrame:
        """A row for each policy and step: `policy`, `spent`, `f1`, `positives`, `writing` and `yield`."""
        return pd.DataFrame([{"policy": name} | point for name, run in self._runners.items() for point in run.points])

    def restart(self) -> None:
        """Go back to the start, with the sliders' values."""
        with self._lock:
            self.playing, self.steps, self._runners = False, 0, {}
            values = {name: slider.value for name, slider in self.controls.items()}
            problem, prices = (
                self._problem(values["skew"]),
                Prices(*(values.get(kind, self._prices.of(kind)) for kind in KINDS)),
            )
            for name, policy in self.policies.items():
                if self._explores(policy) and values["exploration"] != self._first_exploration:
                    policy = dataclasses.replace(policy, exploration=values["exploration"])  # type: ignore[type-var]
                self._runners[name] = Runner(problem, policy=policy, prices=prices, **self._settings)
            self._show()

    def step(self, count: int = 1) -> None:
        """Let each policy spend a fortieth of the budget, `count` times."""
        with self._lock:
            for _ in range(min(count, STEPS - self.steps)):
                self.steps += 1
                for runner in self._runners.values():
                    runner.advance(self.budget * self.steps / STEPS)
            self.playing &= self.steps < STEPS
            self._show()

    def finish(self) -> pd.DataFrame:
        """Run to the end at once, and return `results()`."""
        self.step(STEPS)
        return self.results()

    def play(self) -> None:
        """Take a step whenever the page has drawn the last one."""
        with self._lock:
            if self.steps == STEPS:
                self.restart()
            self.playing = True
            self._show()

    def pause(self) -> None:
        """Stop after the present step."""
        with self._lock:
            self.playing = False
            self._show()

    def _on_request(self) -> None:
        if self.playing:
            self.step()
        else:
            self.chart.refresh()

    def _show(self) -> None:
        self._buttons["Play"].description = "Pause" if self.playing else "Play"
        self._status.value = f"Step {self.steps} of {STEPS}"
        if areas := self._areas():
            winner = self._winner()
            ranking = ", ".join(f"{name} {area:.1f}" for name, area in areas.items())
            self._status.value = f"{f'★ {winner} wins' if winner else 'A tie'}. Area under F1: {ranking}"
        self.chart.refresh()
        if self.playing:
            self.chart.mark_changed()

    def _areas(self) -> dict[str, float]:
        """Once the race is over, each policy's area under its F1 curve, the largest first."""
        runners = self._runners if self.steps == STEPS else {}
        areas = {name: f1_auc(pd.DataFrame(runner.points), self.budget) for name, runner in runners.items()}
        return dict(sorted(areas.items(), key=lambda pair: -pair[1]))

    def _winner(self) -> str | None:
        areas = self._areas()
        best = [name for name, area in areas.items() if area == max(areas.values())]
        return best[0] if len(best) == 1 else None

    def _guarded(self, *actions: Callable[[], Any]) -> Callable[..., None]:
        """A widget's handler has no cell to print to, so its error goes beside the buttons."""

        def handler(*_: object) -> None:
            try:
                for action in actions:
                    action()
            except Exception as error:
                self.pause()
                self._status.value = f"{type(error).__name__}: {error}"

        return handler

    def _board(self) -> Board:
        def lines(key: str) -> list[Series]:
            runs = {name: runner.points for name, runner in self._runners.items()}
            return [Series(name, [p["spent"] for p in run], [p[key] for p in run]) for name, run in runs.items()]

        winner = self._winner()
        charts = [
            Chart(title, lines(key), note, "", scale, winner=winner) for key, (title, note, scale) in MEASURES.items()
        ]
        # Large enough to read from the back of a lecture room, and low enough for a projector of 1366 × 768.
        plot = max(105, 18 * len(self.policies))
        look = Look("spent", font=15, plot=plot, two_columns_from=860, until=self.budget, slide=True)
        return Board([Part(charts, look)])

    @staticmethod
    def _explores(policy: Policy) -> bool:
        return dataclasses.is_dataclass(policy) and hasattr(policy, "exploration")

    def _sliders(self, skew: float) -> dict[str, Any]:
        sliders = {"skew": _slider("Negatives per positive", SKEWS, skew)}
        explorations = [vars(policy)["exploration"] for policy in self.policies.values() if self._explores(policy)]
        self._first_exploration = explorations[0] if explorations else None
        if explorations:
            sliders["exploration"] = _slider("Exploration", EXPLORATIONS, explorations[0])
        edits = any(isinstance(policy, GenModify) for policy in self.policies.values())
        for kind in KINDS:
            if (price := self._prices.of(kind)) and (edits or kind != "negate"):
                sliders[kind] = _slider(PRICE_NAMES[kind], PRICES, price)
        return sliders


def _slider(name: str, choices: Iterable[float], value: float) -> Any:
    options = [(f"{choice:g}", choice) for choice in sorted({*choices, value})]
    look = {"style": {"description_width": "initial"}, "layout": ipywidgets.Layout(width="auto")}
    return ipywidgets.SelectionSlider(description=name, options=options, value=value, continuous_update=False, **look)


def _named(policies: Iterable[Policy] | Mapping[str, Policy] | None) -> dict[str, Policy]:
    if policies is None:
        policies = [policy(batch=10) for policy in (MBCB, LabelActive, GL, RoundRobin)]
    if isinstance(policies, Mapping):
        named = dict(policies)
    else:
        listed = list(policies) if isinstance(policies, Iterable) else []
        named = {name_of(policy): policy for policy in listed}
        if len(named) < len(listed):
            raise ValueError('Two policies have the same name. Pass a dict, as in {"bold": ..., "careful": ...}.')
    if not named or not all(isinstance(policy, Policy) for policy in named.values()):
        raise ValueError(f"A race takes a list of policies, such as [nm.policies.MBCB()]; got {policies!r}.")
    return named
