# `make demo` and `make test` each set up .venv first. The first time, that compiles llama.cpp.

# The ROS wheels and Ray have no builds for a newer Python than this.
TESTED := python$(file < .python-version)
PYTHON ?= $(TESTED)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install $(if $(filter $(TESTED),$(PYTHON)),--constraint constraints.txt)
LEAN_LLAMA := LLAVA_BUILD=OFF;CMAKE_PROJECT_llama.cpp_INCLUDE=$(CURDIR)/resource/lean_llama.cmake
MESSAGES := $(wildcard ros2_ws/src/drive_msgs/* ros2_ws/src/drive_msgs/*/*)

# The ROS wheels in .venv must not meet a system ROS that the shell has sourced.
ifdef ROS_DISTRO
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH
endif

# The Autoware adapter's tests compile messages of their own, where there are ROS wheels.
ifeq ($(shell uname -sm),Linux x86_64)
STAND_INS := .venv/stand-ins
endif

.PHONY: demo test lint install

demo: install
	$(BIN)/drive-stack launch

test: install $(STAND_INS)
	$(BIN)/drive-stack model prepare
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

install: .venv/installed

.venv/installed: setup.py pyproject.toml constraints.txt $(MESSAGES)
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' \
	  || { echo 'Install $(TESTED), or name a Python from 3.11 up to it: make demo PYTHON=python3.12'; exit 2; }
	$(PYTHON) -m venv .venv
	SKBUILD_CMAKE_DEFINE='$(LEAN_LLAMA)' $(INSTALL) llama-cpp-python
	$(INSTALL) --editable '.[ros,dev]'
	@# ROS brings lark-parser, an old release of lark that unpacks into the same folder.
	$(INSTALL) --force-reinstall --no-deps lark
	touch $@

.venv/stand-ins: .venv/installed $(wildcard tests/autoware/messages/*/msg/*)
	$(INSTALL) ./tests/autoware/messages
	touch $@
