PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

# .scripts/need puts what it installs in .tools.
export PATH := $(CURDIR)/.tools/bin:$(PATH)
NEED   := .scripts/need
LINT   := .tools/lint/bin
NODE   := runtime/compare/drivers/node
PYTHON := $(wildcard runtime/*/drivers/*.py runtime/*/drivers/python/*.py)
TOOLCHAINS := go git bwrap gcc g++ python3 javac node

.PHONY: build install demo test test-slow lint

build:
	@$(NEED) go
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/vouch ./cmd/vouch

install: build
	install -D bin/vouch '$(DESTDIR)$(PREFIX)/bin/vouch'

demo: build
	@$(NEED) git bwrap python3
	@.scripts/demo

test:
	@$(NEED) $(TOOLCHAINS) nvim
	go test -race -skip '^TestSlow' ./...

# Those that take minutes, or need a package registry.
test-slow:
	@$(NEED) $(TOOLCHAINS) mvn linters
	go test -timeout 60m -run '^TestSlow' ./...

lint:
	@$(NEED) go python3 javac node shellcheck luacheck linters
	$(LINT)/golangci-lint run ./...
	$(LINT)/ruff check $(PYTHON)
	$(LINT)/ruff format --check $(PYTHON)
	$(LINT)/mypy --strict $(PYTHON)
	javac -Xlint:all -Werror --release 11 -d .tools/classes runtime/compare/drivers/java/*.java
	cd $(NODE) && npm ci --silent && npx tsc && npx eslint .
	luacheck -q editors testdata
	shellcheck .ci/run .scripts/*
