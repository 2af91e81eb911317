PYTHON ?= python3
GAME ?= classic
LEARNER ?= td
SEED ?= 0
HANDS ?= 1000000
TESTS ?=
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install run test test-export test-lowest lint soak examples check-install wheel

install: $(INSTALLED)

# The constraints file holds torch at the release that the project is tested with.
$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) scripts/check_python.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[dev]"
	touch $@

# The time and the shell's process id give every run a folder of its own.
run: RUN := runs/$(GAME)-$(shell date +%Y%m%d-%H%M%S)-$(shell echo $$$$)
run: CONFIG := $(if $(filter td,$(LEARNER)),$(GAME),$(if $(findstring 101,$(GAME)),101,classic)-$(LEARNER) --rules $(GAME))
run: $(INSTALLED)
	$(BIN)/okey train $(CONFIG) --out $(RUN) --minutes 3 --seed $(SEED)
	$(BIN)/okey eval $(RUN) easy --rules $(GAME) --hands 20000
	$(BIN)/okey eval $(RUN) medium --rules $(GAME) --hands 20000
	$(BIN)/okey rank yours=$(RUN) random easy medium hard --rules $(GAME) --hands 4000 --out $(RUN)/ranking
	@printf '%s\n' '' \
		'You have trained a player, which the ranking above calls "yours". The others follow fixed' \
		'rules. A rating is how many more points a hand a player makes than "medium", a good one.' \
		'' \
		'To try next, after `. .venv/bin/activate`:' \
		'  play against it   okey play --rules $(GAME) --agent $(RUN)' \
		'  meet the best     okey compare $(RUN) champion --rules $(GAME)' \
		'  train it further  okey train $(CONFIG) --out $(RUN) --resume --minutes 15' \
		'  see it learn      okey plot $(RUN) --out $(RUN)/curve.png'

test: $(INSTALLED)
	$(BIN)/python tests/support/programs.py
	$(BIN)/pytest -n 2 --dist worksteal --ignore tests/export $(TESTS)

# One game on each core, since most of the time goes to compiling its exports.
test-export: $(INSTALLED)
	$(BIN)/python tests/support/programs.py
	$(BIN)/pytest -n 2 --dist loadgroup tests/export $(TESTS)

# Each library at its lower bound. TORCH=2.13.0 names another release of torch, which is gigabytes.
test-lowest: LOWEST ?= .venv-lowest
test-lowest:
	@$(PYTHON) scripts/check_python.py
	$(PYTHON) -m venv $(LOWEST)
	sed -n $(if $(TORCH),-e 's/"torch>=[0-9.]*/"torch>=$(TORCH)/') \
		-e 's/^    "\([a-z0-9_-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > $(LOWEST)/lowest.txt
	$(LOWEST)/bin/pip install --quiet --disable-pip-version-check -c $(LOWEST)/lowest.txt -e ".[dev]"
	$(LOWEST)/bin/python tests/support/programs.py
	OKEY_CACHE_DIR=$(abspath $(LOWEST))/cache $(LOWEST)/bin/pytest --ignore tests/export $(TESTS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: $(INSTALLED)
	PYTHONPATH=tests/support $(BIN)/python tests/soak.py --hands $(HANDS) --seed $(SEED)

# A wheel for this platform and this Python, with the machine code of both games.
wheel: $(INSTALLED)
	$(BIN)/python scripts/build_wheel.py dist

check-install: $(INSTALLED)
	tests/installed/check.sh

examples: $(INSTALLED)
	examples/run.sh
