"""Sources of sessions and of questions about them, which run in the notebook's kernel."""

LABELS = "session.labels()['label'].tolist()"
TEXTS = "session.labels()['text'].tolist()"
CROWD = "session.run(nm.demo.crowd(500, 4), tasks={}, progress=False)"
# Synthetic texts as long as abstracts.
ABSTRACTS = "[f'Study {n}. ' + 'We asked people about their cards and their banks. ' * 30 for n in range(60)]"
# Writing and labelling by turns, two tasks of each.
BY_TURNS = "nm.policies.RoundRobin(batch=2)"
