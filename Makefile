PYTHON ?= $(firstword $(foreach name,python3.13 python3.12 python3.11 python3,$(shell $(name) -c "import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))" 2>/dev/null && echo $(name))))
# DVC starts each stage with whichever `python` is first on the PATH.
IN_VENV = PATH="$(CURDIR)/.venv/bin:$$PATH" DVC_NO_ANALYTICS=1

.PHONY: repro pull
repro: .venv/.installed
	@.venv/bin/python -c "import stages" 2>/dev/null || .venv/bin/python -m pip install --quiet --force-reinstall --no-deps vendor/woeflow-*.whl
	$(IN_VENV) dvc repro

pull: .venv/.installed
	$(IN_VENV) dvc pull --allow-missing

.venv/.installed: requirements.txt
	@test -n "$(PYTHON)" || { echo "woeflow needs Python 3.11, 3.12 or 3.13. Install one, or run: make PYTHON=/path/to/python"; exit 1; }
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet -r requirements.txt $(CHECKOUT)
	touch $@

# The rest is for developing woeflow itself; `woeflow init` leaves it out.
CHECKOUT = --no-deps -e .
.venv/.installed: pyproject.toml

.PHONY: test test-servers lint messages pins bench bench-binning bench-card bench-accuracy bench-pipeline bench-scale bench-corners bench-formulas bench-discovery bench-editor

test: .venv/.dev-installed
	$(IN_VENV) pytest -q -n 2 --dist loadfile

# Spark is too large a download for every developer to need it.
test-servers: .venv/.dev-installed
	.venv/bin/python -m pip install --quiet pyspark==4.3.0
	$(IN_VENV) pytest -q -m servers

lint: .venv/.dev-installed
	$(IN_VENV) ruff check .
	$(IN_VENV) ruff format --check .
	$(IN_VENV) mypy
	$(IN_VENV) lint-imports --no-cache

# Brings the translators' files up to the messages in the code.
messages: .venv/.dev-installed
	$(IN_VENV) pybabel --quiet extract --ignore-dirs '.*' --no-default-keywords -k say -k code --no-location --sort-output -w 120 -o .venv/messages.pot woeflow
	$(IN_VENV) pybabel --quiet update --no-fuzzy-matching --ignore-obsolete --omit-header -w 120 -l zh -i .venv/messages.pot -o woeflow/locale/zh.po

.venv/.dev-installed: .venv/.installed requirements-dev.txt
	.venv/bin/python -m pip install --quiet --no-deps -r requirements-dev.txt
	touch $@

PIN = uv pip compile --quiet --universal --python-version 3.11 --fork-strategy fewest --no-header --no-annotate pyproject.toml
pins:
	$(PIN) -o requirements.txt
	$(PIN) --extra dask --group dev -c requirements.txt -o requirements-dev.txt

# The peers are installed apart from the product.
BENCH = .venv-bench/bin/python -m benchmarks
.venv-bench/.installed: requirements.txt benchmarks/peers.in
	test -x .venv-bench/bin/python || $(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet -r requirements.txt -r benchmarks/peers.in -e .
	touch $@

bench: bench-binning bench-card bench-pipeline bench-corners bench-formulas bench-discovery bench-editor

bench-binning bench-card bench-pipeline bench-scale bench-corners bench-formulas bench-discovery bench-editor: .venv-bench/.installed
	$(BENCH).$(@:bench-%=%)

bench-accuracy: .venv-bench/.installed
	$(BENCH).accuracy $(DATA)
