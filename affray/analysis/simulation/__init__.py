"""Playing a scenario many times, with bots, and counting the results."""

from affray.analysis.simulation.figures import Estimate, Simulation
from affray.analysis.simulation.trials import play_trial, simulate

__all__ = ["Estimate", "Simulation", "play_trial", "simulate"]
