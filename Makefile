PYTHON ?= python3
BIN = .venv/bin
RUN = runs/model

.PHONY: demo test model profile bench

demo: .venv/installed
	$(BIN)/cellsleuth diagnose examples/question.txt

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest

# Rebuilds the shipped adapter from nothing. After an interruption, run it again to resume.
model: $(RUN)/round2/adapter_model.safetensors
	cp $(RUN)/round2/* cellsleuth/agent/adapter/

$(RUN)/round1/adapter_model.safetensors: | .venv/installed-dev
	$(BIN)/cellsleuth traces --count 2400 --seed 1 --out $(RUN)/taught.jsonl
	$(BIN)/cellsleuth train $(RUN)/taught.jsonl --out $(RUN)/round1

$(RUN)/reflected.jsonl: $(RUN)/round1/adapter_model.safetensors
	$(BIN)/cellsleuth traces --student $(RUN)/round1 --count 500 --temperature 1.8 --seed 2 --out $@

$(RUN)/round2/adapter_model.safetensors: $(RUN)/reflected.jsonl
	$(BIN)/cellsleuth traces --count 600 --seed 3 --out $(RUN)/fresh.jsonl
	$(BIN)/cellsleuth train $< $(RUN)/fresh.jsonl --model $(RUN)/round1 --learning-rate 3e-4 --out $(RUN)/round2

# Rebuilds the shipped profile from simulated drives.
profile: .venv/installed
	rm -rf runs/profile
	$(BIN)/cellsleuth simulate --minutes 400 --faults 760 --seed 1000000000 --out runs/profile/drive.csv
	$(BIN)/cellsleuth learn runs/profile/drive-labels.csv --out runs/profile/default.toml
	cp runs/profile/default.toml cellsleuth/causes/default.toml

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed $(ONLY)
	$(BIN)/python benchmarks/simulated_drives.py 1000 20
	$(BIN)/python benchmarks/learning.py $(QUESTIONS) $(TARGETS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
