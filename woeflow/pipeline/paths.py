"""Where the stages leave their results, from the project's root. dvc.yaml names the same paths."""

from pathlib import Path

DECLINED_FILES = Path("data/declined")
SAMPLES = Path("data/samples")
TRAIN = SAMPLES / "train"
SCHEMA = Path("data/schema.json")
SUMMARY = Path("data/summary.json")
BINS = Path("data/bins.json")
IV_VERDICTS = Path("data/iv.json")
FOREST_VERDICTS = Path("data/forest.json")
SELECTED = Path("data/selected.json")
DECISIONS = Path("data/decisions.json")
MODEL_INPUTS = Path("data/model_inputs")
SEARCH_INPUTS = Path("data/search.json")
DISCOVERED = Path("data/discovered.json")
FITTED = Path("data/fitted")
PREDICTIONS = Path("data/predictions")
EVALUATION = Path("data/evaluation")
RESULTS = EVALUATION / "results.json"
MODELS = Path("models")
KEPT_MODELS = Path("saved_models")
REPORTS = Path("reports")
CHAMPION = REPORTS / "champion.json"
