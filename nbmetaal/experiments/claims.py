"""What the paper and the slides claim, each put as a test on a result table."""

from __future__ import annotations

import pandas as pd

from nbmetaal.experiments.mbcb_grids import AUTHORS_SKEWS, RIVALS
from nbmetaal.experiments.near_miss import PILOT
from nbmetaal.experiments.protocol import SKEWS
from nbmetaal.experiments.verdicts import Claim, Claims, Mean, judge, lead, leads, with_best

# What counts as "the same", in points.
F1_MARGIN, ACCURACY_MARGIN = 2, 1
MEMBERS = ["Uncertainty", "Representative", "Quire", "Random"]
CHART = "A chart only"
ROUNDING = 1e-6  # of the six digits that a table keeps


def _ahead(table: pd.DataFrame, policy: str, rival: str, score: str = "f1_auc", **where: object) -> Mean:
    for column, value in where.items():
        table = table[table[column] == value]
    return lead(table, score, policy, rival)


def near_misses(reviews: pd.DataFrame, relations: pd.DataFrame) -> Claims:
    relations = relations[relations["relation"] != PILOT]
    films, sliced = "Film reviews in place of LD", "A tenth of LD, which has too few edits for Gen+Modify"
    with_rival = with_best(reviews, "f1_auc", ["Gen+Rand", "Label-Random"], "skew", "the better rival")

    def best_at(skew: int, policy: str, rival: str) -> list[Claim]:
        on_reviews = {f"over {name}": _ahead(reviews, policy, name, skew=skew) for name in (rival, "Gen+Modify")}
        on_relations = {"five relations": _ahead(relations, policy, rival, skew=skew)}
        return [
            judge(f"{policy} is best at 1:{skew}", CHART, on_reviews, films),
            judge(f"{policy} beats {rival} at 1:{skew}", CHART, on_relations, sliced),
        ]

    low_skew = {"": _ahead(reviews, "Gen+Modify", "Gen+Rand", skew=1)}
    beaten = leads(with_rival, "f1_auc", "the better rival", "Gen+Modify", by="skew")
    return Claims(
        [
            *best_at(1, "Label-Random", "Gen+Rand"),
            *best_at(99, "Gen+Rand", "Label-Random"),
            judge("Gen+Modify beats Gen+Rand at 1:1", CHART, low_skew, films),
            judge("At every skew, one of the others beats Gen+Modify", CHART, beaten, films),
        ]
    )


def with_labelling_share(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(labelling_share=100 * table["labelled"] / (table["labelled"] + table["written"]))


def predicted_positives(table: pd.DataFrame) -> Claims:
    """Figure 2. Its panels b and c are judged by their mean over the course of the budget."""
    table, health = with_labelling_share(table), table["topic"] == "health"
    ends, rarest = table["spent"] == table["spent"].max(), table["skew"] == max(SKEWS)
    pair, same = ("Active", "PredPos"), "None known"

    def by_skew(rows: pd.Series) -> dict[str, Mean]:
        return leads(table[rows & ends], "f1_auc", *pair, by="skew")

    def at_rarest(statement: str, score: str) -> list[Claim]:
        drawn, others = (leads(table[rarest & rows], score, *pair, by="topic") for rows in (health, ~health))
        return [
            judge(f"On health at 1:999, {statement}", CHART, drawn, same),
            judge("So it is on each of the other three topics", "No figure", others, same),
        ]

    return Claims(
        [
            judge("On health, Active beats PredPos at every skew", CHART, by_skew(health), same),
            judge("So it does on the other three topics", "No figure", by_skew(~health), "The three are averaged"),
            *at_rarest("more of Active's tasks are labels (%)", "labelling_share"),
            *at_rarest("Active finds more positives by labelling", "positives_labelled"),
        ]
    )


def mbcb(table: pd.DataFrame, switching: pd.DataFrame | None = None) -> Claims:
    """Figure 3, from the tables figure3 and figure3-extra together, and from figure3-switch."""
    paper, authors = (table[table["skew"].isin(skews)] for skews in (SKEWS, AUTHORS_SKEWS))
    rivals, code = list(RIVALS)[1:], "MB-CB as in the authors' code"
    # Robustness: each policy's worst skew, as a share of what the best policy scores there.
    by_skew = paper[paper["policy"].isin(RIVALS)].groupby(["seed", "skew", "policy"])["f1_auc"].mean()
    shares = 100 * by_skew / by_skew.groupby(["seed", "skew"]).transform("max")
    worst = shares.groupby(["seed", "policy"]).min().reset_index()

    def over_rivals(scores: pd.DataFrame) -> dict[str, Mean]:
        return {f"over {rival}": _ahead(scores, "MB-CB", rival) for rival in rivals}

    def at(*pairs: tuple[str, str, int]) -> dict[str, Mean]:
        return {f"{one} over {other}, 1:{skew}": _ahead(paper, one, other, skew=skew) for one, other, skew in pairs}

    def alike(statement: str, policy: str, rival: str, published: str, difference: str) -> Claim:
        gap = _ahead(paper, policy, rival)
        return Claim(f"{statement} (within {F1_MARGIN})", published, str(gap), gap.within(F1_MARGIN), difference)

    headline = {"paper's skews": paper, "authors' skews": authors}
    gains = {name: _ahead(part, "MB-CB", "GL-Hybrid") for name, part in headline.items()}
    active = at(("Label-Active", "GL", 1), ("GL", "Label-Active", 999))
    robin = at(("Round-Robin", "GL", 1), ("Label-Active", "Round-Robin", 1), ("Round-Robin", "Label-Active", 999))
    never = f"{code}. GL-Hybrid never switches, so this is a lead over GL"
    robust = "Read as: its worst skew, in % of the best policy's score there, is the least bad"
    return Claims(
        [
            judge("MB-CB leads GL-Hybrid by 14.3 points or more", "14.3", gains, never, bar=14.3),
            *([] if switching is None else [_over_best_switch(paper, switching)]),
            judge("MB-CB is the most robust policy", CHART, over_rivals(worst), robust),
            judge("MB-CB is the best on average", "Not claimed", over_rivals(paper), code),
            judge("Label-Active is good at low skew and fails at the highest", CHART, active, "None known"),
            judge("Round-Robin beats GL at low skew, and Label-Active only at high", CHART, robin, "None known"),
            alike("GL-Hybrid is like GL", "GL-Hybrid", "GL", CHART, "Switching rule as in the authors' code"),
            alike("Thompson is like MB-CB", "Thompson", "MB-CB", "No figure", "Prior as in the authors' code"),
            alike("Algorithm 1 as printed is MB-CB", "Algorithm 1", "MB-CB", "Implied", "Division by zero mended"),
        ]
    )


def _over_best_switch(paper: pd.DataFrame, switching: pd.DataFrame) -> Claim:
    best = switching.groupby("policy")["f1_auc"].mean().idxmax()
    same_cells = paper.merge(switching[["seed", "topic"]].drop_duplicates())
    gain = {"": _ahead(pd.concat([same_cells, switching]), "MB-CB", best)}
    chosen = f"The best of {switching['policy'].nunique()} thresholds, in hindsight; one topic a seed"
    return judge("So it does when GL-Hybrid switches", "Not claimed", gain, chosen, bar=14.3)


def with_best_member(table: pd.DataFrame) -> pd.DataFrame:
    return with_best(table, "mean_accuracy", MEMBERS, "data", "the best member")


def _matches(statement: str, published: str, parts: dict[str, Mean], difference: str) -> Claim:
    return judge(f"{statement} (within {ACCURACY_MARGIN})", published, parts, difference, bar=-ACCURACY_MARGIN)


def blending(table: pd.DataFrame) -> Claims:
    table, score = with_best_member(table), "mean_accuracy"
    ours = "Eight UCI tables, logistic regression, 60 queries, and our choice of strategies"
    recalled = "COMB was not checked against its paper"
    gains = {f"over {member}": lead(table, score, "the best member", member) for member in MEMBERS}

    def never_behind(statement: str, rival: str, difference: str) -> Claim:
        return _matches(statement, CHART, leads(table, score, "ALBL", rival, by="data"), difference)

    def beats(rival: str, published: str) -> Claim:
        return judge(f"ALBL beats {rival} on average", published, {"": lead(table, score, "ALBL", rival)}, "As above")

    return Claims(
        [
            judge("No strategy is best everywhere: choosing one for each table pays", CHART, gains, ours),
            never_behind("ALBL matches the best strategy on every table", "the best member", "As above"),
            beats("ALBL-Train", CHART),
            beats("Fixed blend", "Not claimed"),
            beats("Random", "Not claimed"),
            never_behind("ALBL matches or beats COMB on every table", "COMB", recalled),
        ]
    )


def with_auto(blenders: pd.DataFrame, auto: pd.DataFrame, svm: pd.DataFrame) -> Claims:
    """From the tables blending, blending-auto and blending-svm."""
    score, tables = "mean_accuracy", pd.concat([blenders, auto])
    libact = "As in libact's example: a linear SVM, 10 first labels, and curves over the whole pool, on two tables"

    def over(table: pd.DataFrame, policy: str, *rivals: str) -> dict[str, Mean]:
        return {f"over {rival}": lead(table, score, policy, rival) for rival in rivals}

    return Claims(
        [
            _matches("With an SVM, ALBL matches or beats COMB", CHART, over(svm, "ALBL", "COMB"), libact),
            _matches("There Auto matches or beats both", "Ours", over(svm, "Auto", "ALBL", "COMB"), "As above"),
            _matches(
                "Auto matches or beats the blenders",
                "Ours",
                over(tables, "Auto", "ALBL", "COMB", "LSA"),
                "Eight tables",
            ),
        ]
    )


def transfer(table: pd.DataFrame) -> Claims:
    families = {
        "digits": ("among like tasks", "Chains of six pairs of 8 × 8 digits; LSA was not checked against its paper"),
        "tables": ("among unlike tasks", "Chains of six UCI tables; the same LSA"),
    }
    return Claims(
        [
            judge(
                f"T-LSA beats {rival} {where}",
                CHART,
                {"": _ahead(table, "T-LSA", rival, "mean_accuracy", family=family)},
                difference,
            )
            for family, (where, difference) in families.items()
            for rival in ("LSA", "T-ALBL")
        ]
    )


def defaults(headlines: pd.DataFrame, natural: pd.DataFrame, ablation: pd.DataFrame) -> Claims:
    """Our own claims for `Auto` and the default learner, held to the same test."""

    def ahead(statement: str, table: pd.DataFrame, rival: str, by: str) -> Claim:
        return judge(statement, "", leads(table, "f1_auc", "Defaults", rival, by=by), "")

    def over(statement: str, *rivals: str) -> Claim:
        return judge(statement, "", {rival: _ahead(ablation, "Defaults", rival) for rival in rivals}, "")

    return Claims(
        [
            ahead("The defaults beat MB-CB at every skew", headlines, "MB-CB", "skew"),
            ahead("They beat Label-Active at every skew", headlines, "Label-Active", "skew"),
            ahead("They beat MB-CB on every naturally rare class", natural, "MB-CB", "data"),
            over("Auto beats other policies on the same learner", "MB-CB, default learner"),
            over("Every ingredient pays", "Nearest the boundary", "No writing", "No word vectors"),
        ]
    )


def coverage(estimates: pd.DataFrame) -> pd.DataFrame:
    """For each measure, how often `estimate()` gave an interval, how often that held the truth, and its width."""
    given = estimates.dropna(subset="value")
    covered = given["actual"].between(given["low"] - ROUNDING, given["high"] + ROUNDING)
    columns = {
        "estimates": estimates.groupby("measure").size(),
        "with an interval": given.groupby("measure").size(),
        "covered (%)": 100 * covered.groupby(given["measure"]).mean(),
        "median width": (given["high"] - given["low"]).groupby(given["measure"]).median(),
    }
    return pd.DataFrame(columns).round(3)
