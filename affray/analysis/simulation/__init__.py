"""Playing a scenario many times, with bots, and counting the results."""

from affray.analysis.simulation.balancing import Balance, balance
from affray.analysis.simulation.figures import Estimate, Simulation
from affray.analysis.simulation.trials import play_trial, simulate

__all__ = ["Balance", "Estimate", "Simulation", "balance", "play_trial", "simulate"]
