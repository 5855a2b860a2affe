# Each target builds .venv first, from the exact versions in requirements.txt.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test lint bench study figures

run: $(READY)
	$(BIN)/python run.py algo=aqmix env=yrd -m seed=0-9

test: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -p no:benchmark

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/pytest -q tests/benchmarks/test_*.py --benchmark-columns=min,median,rounds

# Runs every sweep, skipping what is finished, then rebuilds results/.
study: $(READY)
	for sweep in paper wider scale robustness information attention literal; do \
		$(BIN)/python run.py +sweep=$$sweep out=outputs/study wandb.mode=disabled || exit; done
	$(BIN)/python run.py task=report out=outputs/study beside=results/scores leave_out=superseded report=results \
		wandb.mode=disabled publish=true figures=brief

figures: $(READY)
	$(BIN)/python run.py task=report scores=results/scores report=results wandb.mode=disabled figures=brief

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' || \
		{ echo "This needs Python 3.11 to 3.13. Name one, as in: make PYTHON=python3.12"; exit 1; }
	@echo "Installing into .venv. The first time, Linux downloads about 3 GB, most of it torch's CUDA libraries."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps -e .
	touch $@
