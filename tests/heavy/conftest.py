import importlib.util
import os
import shutil

import pytest

os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_UPDATE_CHECK="1", TRL_EXPERIMENTAL_SILENCE="1")
os.environ["OMP_NUM_THREADS"] = "1"  # other tests run beside these, and PyTorch crawls when its threads must wait


@pytest.fixture(scope="module", autouse=True)
def _needs_the_heavy_extra(request):
    for module in request.module.NEEDS:
        if importlib.util.find_spec(module) is None:
            pytest.skip(f"{module} is not installed; run: python3 run.py heavy")


@pytest.fixture(scope="module")
def small_model(_needs_the_heavy_extra):
    """Its folder. The download is the only request that any test makes beyond loopback."""
    from huggingface_hub import snapshot_download

    return snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "*.txt", "model.safetensors"]
    )


@pytest.fixture(scope="module")
def browser(_needs_the_heavy_extra):
    sync_api = pytest.importorskip("playwright.sync_api", reason="run: python3 run.py heavy")
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("Chromium is not on PATH, and CHROMIUM does not name it")
    quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)
