import importlib.util

import pytest


@pytest.fixture(scope="module", autouse=True)
def _needs_the_heavy_extra(request):
    for module in request.module.NEEDS:
        if importlib.util.find_spec(module) is None:
            pytest.skip(f"{module} is not installed; run: python3 run.py heavy")
