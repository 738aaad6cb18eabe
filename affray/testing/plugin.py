"""The pytest plugin's entry point. Every run of pytest loads it, however old that pytest is."""

import pytest

_TOO_OLD = f"Affray's plugin needs pytest 7.2 or later, and this is {pytest.__version__}"

if getattr(pytest, "version_tuple", ()) >= (7, 2):
    pytest_plugins = ["affray.testing.hooks"]
else:
    # A project that does not use the plugin goes on as before, and one that does is told why not.

    def pytest_addoption(parser: "pytest.Parser") -> None:
        parser.addini("affray_paths", _TOO_OLD)

    def pytest_sessionstart(session: "pytest.Session") -> None:
        if session.config.getini("affray_paths"):
            raise pytest.UsageError(f"affray_paths: {_TOO_OLD}")

    @pytest.fixture
    def fight_regression() -> None:
        pytest.fail(_TOO_OLD, pytrace=False)
