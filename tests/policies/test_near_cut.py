import nbmetaal as nm
from nbmetaal.policies import arms
from tests.support import TARGET, drive, oracle_for, tickets


def test_how_many_rows_are_found_ahead_changes_no_question(monkeypatch):
    texts, truth = tickets(3000, 0.05)
    pool, asked = nm.prepare(texts), []
    monkeypatch.setattr(arms, "CANDIDATES", 40)
    for near in (1, 4, len(texts)):  # soon too few, enough, and all
        monkeypatch.setattr(arms, "NEAR", near)
        session = nm.Session(pool, None, target=TARGET, prices=nm.Prices(generate=None, negate=None))
        asked.append([task.row for task in drive(session, oracle_for(truth), 120)])
    assert "Label-Active" in set(session.labels()["source"])
    assert asked[0] == asked[1] == asked[2]
