"""An agent's only way out of its sandbox: to one model, and to the oracle."""
