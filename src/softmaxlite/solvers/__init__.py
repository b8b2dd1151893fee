"""Ways downhill. A solver sees an objective, never a file or a label.

Each is a generator. After every iteration it yields the new point, and a reason to stop or None.
Limits on time and iterations, validation and callbacks are the caller's business (training.py).
"""
