"""A host's Prometheus metrics. Without prometheus-client, nothing is counted."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING

from affray.events.errors import import_extra
from affray.events.stores import StoreUnavailable

if TYPE_CHECKING:
    from prometheus_client import CollectorRegistry, Metric

LATE_MILLISECONDS = 1000
_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    """`gauges` has, by name, what each means and how to read it."""

    def __init__(self, gauges: dict[str, tuple[str, Callable[[], float]]]) -> None:
        self._registry: CollectorRegistry | None = None
        if not find_spec("prometheus_client"):
            return
        from prometheus_client import Counter, Histogram, registry

        self._registry = own = registry.CollectorRegistry()
        self._commands = Counter(
            "affray_commands", "Commands: accepted, or an error's code.", ["outcome"], registry=own
        )
        self._accepted = self._commands.labels("accepted")
        self._seconds = Histogram(
            "affray_command_seconds", "Time to answer a command.", buckets=_BUCKETS, registry=own
        )
        self._late = Counter(
            "affray_late_deadlines", "Deadlines met over a second late.", registry=own
        )
        self._errors = Counter("affray_store_errors", "Failures of the store.", registry=own)
        self._gauges = gauges
        own.register(self)

    @property
    def registry(self) -> "CollectorRegistry":
        import_extra("prometheus_client", "metrics")
        assert self._registry
        return self._registry

    def text(self) -> str:
        client = import_extra("prometheus_client", "metrics")
        return str(client.generate_latest(self.registry).decode())

    def command(self, seconds: float, error: BaseException | None = None) -> None:
        if self._registry:
            code = "" if error is None else getattr(error, "code", "internal")
            (self._commands.labels(code) if code else self._accepted).inc()
            self._seconds.observe(seconds)

    def deadline(self, milliseconds_late: int) -> None:
        if self._registry and milliseconds_late > LATE_MILLISECONDS:
            self._late.inc()

    def store_error(self) -> None:
        if self._registry:
            self._errors.inc()

    def collect(self) -> "Iterator[Metric]":
        """Read the gauges. With PROMETHEUS_MULTIPROC_DIR set, a `Gauge` would be exported as 0."""
        from prometheus_client.core import GaugeMetricFamily

        for name, (meaning, read) in self._gauges.items():
            try:
                value = read()
            except StoreUnavailable:  # the other metrics matter most just then
                self.store_error()
                value = float("nan")
            yield GaugeMetricFamily(name, meaning, value)
