VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN = .venv/bin
RUN = runs/model
STUDY = runs/ablation
QUESTIONS = telelogs/questions.csv
TARGETS = telelogs/targets.csv
CASES = --questions --count 300 --seed 4
WEIGHTS = adapter_model.safetensors

.PHONY: demo test model ablation profile bench

demo: .venv/installed
	$(BIN)/cellsleuth diagnose examples/question.txt

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest

# Rebuilds the shipped adapter from nothing. After an interruption, run it again to resume.
model: $(RUN)/round4/$(WEIGHTS)
	cd $(RUN)/round4 && cp $(WEIGHTS) *.json *.jinja "$(CURDIR)/cellsleuth/agent/adapter"
	rm -r $(RUN)

$(RUN)/taught.jsonl: | .venv/installed-dev
	$(BIN)/cellsleuth traces --count 1600 --seed 1 --out $@

$(RUN)/round1/$(WEIGHTS): | $(RUN)/taught.jsonl
	$(BIN)/cellsleuth train $| --out $(@D)

$(RUN)/reflected.jsonl: | $(RUN)/round1/$(WEIGHTS)
	$(BIN)/cellsleuth traces --student $(RUN)/round1 --count 400 --temperature 1.3 --max-tokens 200 --seed 2 --out $@

$(RUN)/fresh.jsonl: | .venv/installed-dev
	$(BIN)/cellsleuth traces --count 400 --seed 3 --out $@

$(RUN)/chat.jsonl: | .venv/installed-dev
	$(BIN)/cellsleuth traces --style chat --count 1800 --seed 1 --out $@

$(RUN)/round2/$(WEIGHTS): | $(RUN)/reflected.jsonl $(RUN)/fresh.jsonl $(RUN)/chat.jsonl
	$(BIN)/cellsleuth train $| --model $(RUN)/round1 --learning-rate 7e-4 --validation 0.01 --out $(@D)

$(RUN)/short.jsonl: | .venv/installed-dev
	$(BIN)/cellsleuth traces --candidates 3 --balance --count 1200 --seed 5 --out $@

$(RUN)/long.jsonl: | .venv/installed-dev
	$(BIN)/cellsleuth traces --count 150 --seed 6 --out $@

$(RUN)/more-chat.jsonl: | .venv/installed-dev
	$(BIN)/cellsleuth traces --style chat --count 1600 --seed 2 --out $@

$(RUN)/round3/$(WEIGHTS): | $(RUN)/short.jsonl $(RUN)/long.jsonl $(RUN)/more-chat.jsonl $(RUN)/round2/$(WEIGHTS)
	$(BIN)/cellsleuth train $(filter %.jsonl,$|) --model $(RUN)/round2 --learning-rate 7e-4 --batch-size 6 --validation 0.005 --out $(@D)

# The two handover thresholds read almost alike, and need a drill of their own.
$(RUN)/drill.jsonl: | .venv/installed-dev
	$(BIN)/cellsleuth traces --cause C11 C12 --candidates 9 --count 1500 --seed 7 --out $@

$(RUN)/replay.jsonl: | .venv/installed-dev
	$(BIN)/cellsleuth traces --candidates 4 --balance --count 700 --seed 8 --out $@

$(RUN)/replay-long.jsonl: | .venv/installed-dev
	$(BIN)/cellsleuth traces --count 200 --seed 9 --out $@

$(RUN)/replay-chat.jsonl: | .venv/installed-dev
	$(BIN)/cellsleuth traces --style chat --count 3600 --seed 3 --out $@

$(RUN)/round4/$(WEIGHTS): | $(RUN)/drill.jsonl $(RUN)/replay.jsonl $(RUN)/replay-long.jsonl $(RUN)/replay-chat.jsonl $(RUN)/round3/$(WEIGHTS)
	$(BIN)/cellsleuth train $(filter %.jsonl,$|) --model $(RUN)/round3 --learning-rate 5e-4 --batch-size 6 --validation 0 --out $(@D)

# Trains the three tuned models of docs/evaluation.md, and scores every row of its table.
ablation: $(QUESTIONS) $(TARGETS) $(addprefix $(STUDY)/,$(addsuffix /$(WEIGHTS),plain tools reflected))
	$(BIN)/cellsleuth eval $(QUESTIONS) --targets $(TARGETS) --out $(STUDY)/eval --max-tokens 200 --row \
	  plain:base tuned-plain=plain:$(STUDY)/plain agent:base tuned-tools=agent:$(STUDY)/tools \
	  tuned-reflected=agent:$(STUDY)/reflected agent:shipped rules

$(STUDY)/plain.jsonl $(STUDY)/tools.jsonl: $(STUDY)/%.jsonl: | .venv/installed-dev
	$(BIN)/cellsleuth traces $(CASES) --style $* --out $@

$(STUDY)/reflected.jsonl: | $(STUDY)/tools/$(WEIGHTS)
	$(BIN)/cellsleuth traces $(CASES) --student $(STUDY)/tools --temperature 1.3 --max-tokens 200 --out $@

$(STUDY)/reflected/$(WEIGHTS): | $(STUDY)/tools.jsonl

$(STUDY)/%/$(WEIGHTS): | $(STUDY)/%.jsonl
	$(BIN)/cellsleuth train $(sort $|) --batch-size 2 --validation 0 --out $(@D)

# Rebuilds the shipped profile from simulated drives.
profile: .venv/installed
	rm -rf runs/profile
	$(BIN)/cellsleuth simulate --minutes 440 --faults 880 --seed 1000000000 --out runs/profile/drive.csv
	$(BIN)/cellsleuth learn runs/profile/drive-labels.csv --out runs/profile/default.toml
	cp runs/profile/default.toml cellsleuth/diagnosis/profiles/default.toml

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed $(ONLY)

# An environment that another Python version made is replaced.
.venv/python-$(VERSION):
	@$(PYTHON) -c "" 2>/dev/null || { echo "Python $(VERSION) is needed: install it with 'uv python install $(VERSION)' or from python.org, or set PYTHON to its path." >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/installed: pyproject.toml .venv/python-$(VERSION)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml .venv/python-$(VERSION)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
