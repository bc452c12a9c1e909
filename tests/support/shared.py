"""Other people's recordings and corpora, read in place. Tests that use them are marked `shared`."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("SOURCEFOLD_SHARED", ROOT.parent / "shared"))
RECORDED = SHARED / "recorded"
RECORDED_EXTRA = SHARED / "recorded-extra"
CORPORA = SHARED / "corpora"
