"""Why an event came out as it did. It reads the log's own figures, and follows its causes."""

from affray.replays.explain.tracing import Explanation, Reason, account, explain, explanations

__all__ = ["Explanation", "Reason", "account", "explain", "explanations"]
