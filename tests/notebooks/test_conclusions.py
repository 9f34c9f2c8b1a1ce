"""What each notebook says was found is what the committed tables show. The assertions follow its sentences."""

import pandas as pd

from nbmetaal.experiments import claims, load_results
from nbmetaal.experiments.verdicts import lead, leads
from tests.notebooks.test_notebooks import NOTEBOOKS, read


def table(*names):
    return pd.concat([load_results(name).table for name in names], ignore_index=True)


def verdicts(found):
    return [claim.verdict for claim in found.claims]


def test_2_near_misses():
    reviews = table("figure1-reviews")
    scores, on_edits = (reviews.pivot_table(score, "policy", "skew") for score in ("f1_auc", "f1_on_edits"))
    assert scores.idxmax().tolist() == ["Label-Random", "Gen+Modify", "Gen+Modify"]
    assert scores[99].idxmin() == "Label-Random"
    judged = verdicts(claims.near_misses(reviews, table("figure1-relations")))
    assert judged[1] == judged[3] == "holds"
    assert (on_edits.loc["Gen+Modify"] > on_edits.drop("Gen+Modify").max() + 20).all()


def test_3_predicted_positives():
    runs = claims.with_labelling_share(table("figure2"))
    ahead = leads(runs.query("spent == 100"), "f1_auc", "Active", "PredPos", "skew")
    assert all(ahead[skew].low > 0 for skew in ("1:1", "1:9", "1:49"))
    assert all(ahead[skew].value < 0 for skew in ("1:499", "1:999"))
    for score in ("labelling_share", "positives_labelled"):
        by_topic = leads(runs.query("skew == 999"), score, "Active", "PredPos", "topic")
        assert [topic for topic, gap in by_topic.items() if gap.above() != "holds"] == ["business"]


def test_4_mbcb():
    paper, switching = table("figure3"), table("figure3-switch")
    judged = verdicts(claims.mbcb(table("figure3", "figure3-extra"), switching))
    assert judged[:3] == ["holds"] * 3 and judged[-3:-1] == ["holds", "does not hold"]
    scores = paper.pivot_table("f1_auc", "policy", "skew")
    assert (scores.loc["MB-CB"] > scores.max() - 5).all() and scores[999].max() < 10
    assert round(switching.groupby("policy")["f1_auc"].mean().max() / scores.loc["GL-Hybrid"].mean()) == 3
    assert lead(paper, "f1_auc", "MB-CB", "Label-Active").above() != "holds"


def test_5_blending():
    blenders, auto = table("blending"), table("blending-auto")
    ahead = {rival: lead(blenders, "mean_accuracy", "ALBL", rival) for rival in [*claims.MEMBERS, "Fixed blend"]}
    assert ahead["Random"].low > 0 and ahead["Quire"].low > 0 and ahead["Uncertainty"].value < 0
    assert ahead["Fixed blend"].above() == "inconclusive"
    assert verdicts(claims.with_auto(blenders, auto, table("blending-svm")))[-1] == "holds"
    assert auto.query("policy == 'Auto, with a harmful one'")["uncertainty_share"].mean() > 0.85


def test_6_transfer():
    assert all(
        -1 < gap.value < 0 for gap in leads(table("transfer"), "mean_accuracy", "T-LSA", "LSA", "family").values()
    )


def test_7_the_defaults():
    headlines, natural, ablation = table("auto"), table("auto-natural"), table("auto-ablation")
    for runs, by in ((headlines, "skew"), (natural, "data")):
        assert all(gap.value > 0 for gap in leads(runs, "f1_auc", "Defaults", "MB-CB", by).values())
    for half in ("MB-CB, default learner", "Auto, paper's learner"):
        assert lead(ablation, "f1_auc", "Defaults", half).value > 8
    covered = claims.coverage(table("estimates"))
    assert covered["covered (%)"].min() > 90 and covered["median width"]["recall"] > 0.25
    (notebook,) = (read(path) for path in NOTEBOOKS if path.name.startswith("7-"))
    words = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not [name for name in {*headlines["policy"], *ablation["policy"]} if name not in words], "Explain each line."


def test_8_the_race():
    (notebook,) = (read(path) for path in NOTEBOOKS if path.name.startswith("8-"))
    (printed,) = notebook.cells[-1].outputs
    area = {name: float(figure) for figure, name in (line.split(maxsplit=1) for line in printed.text.splitlines())}
    assert area["Only write"] < area["Mine"] < area["Only label"] + 2 < area["MB-CB"] - 5


def test_9_several_classes():
    tens = table("several").query("data in ['Banking77 0::8', 'Banking77 3::8', 'CLINC150 0::15']")
    one, separate, margin = (
        tens[tens["way"] == way].groupby("answers")["f1"].mean()
        for way in ("One session", "Separate sessions", "Margin sampling")
    )
    assert tens["data"].nunique() == 3 and (one > separate).all() and (separate > margin + 5).all()


def test_10_assistants():
    scores = table("assisted").pivot_table("f1", "assistant", "answers")
    gains = scores - scores.loc["none"]
    for model in ("gpt-label", "gpt35-label_rep"):
        assert gains.loc[model].iloc[0] == gains.loc[model].max() > 3
    assert gains.loc["neighbours"].mean() > 1
    assert gains.loc[["random", "inverted"]].abs().max(axis=None) < 1


def test_11_screening():
    found = table("reviews").query("read == 40").pivot_table("found", "review", "policy")
    assert (found["Likeliest first"] > found["Random order"]).all()
    assert (found["Likeliest first"] >= 85).mean() > 0.5
