"""One page about a session, to hand to a colleague. `sections.SECTIONS` lists what it says."""
