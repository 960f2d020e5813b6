"""Which bots are alike, in their code, their data or their play. It is evidence, not a verdict."""
