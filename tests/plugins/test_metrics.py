"""A host in an application that uses prometheus-client's multiprocess mode."""

PROGRAM = """
from prometheus_client import CollectorRegistry, multiprocess
from affray.hosting import Host

with Host("memory:") as host:
    host.create("troll")
    multiprocess.MultiProcessCollector(applications := CollectorRegistry())
    print(host.registry.get_sample_value("affray_open_fights"))
    print([family.name for family in applications.collect() if family.type == "gauge"])
"""


def test_the_application_exports_no_gauge_of_ours_as_zero(bare, tmp_path_factory):
    bare.variables["PROMETHEUS_MULTIPROC_DIR"] = str(tmp_path_factory.mktemp("metrics"))
    assert bare.python("-c", PROGRAM).splitlines() == ["1", "[]"]
