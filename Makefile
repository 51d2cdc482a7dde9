PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

# .scripts/need puts what it installs in .tools.
export PATH := $(CURDIR)/.tools/bin:$(PATH)
NEED   := .scripts/need
LINT   := .tools/lint/bin
NODE   := runtime/lang/node/driver
PYTHON := $(wildcard runtime/lang/python/driver/*.py)
VSCODE := editors/vscode
TOOLCHAINS := go git bwrap gcc g++ python3 javac node

.PHONY: build binary dist bench install demo test test-slow test-editors lint vsix

build:
	@$(NEED) go
	@$(MAKE) -s binary OUT=bin/vouch

binary:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o '$(OUT)' ./cmd/vouch

install: build
	mkdir -p '$(DESTDIR)$(PREFIX)' && cd '$(DESTDIR)$(PREFIX)' && mkdir -p bin share/bash-completion/completions share/zsh/site-functions share/fish/vendor_completions.d
	install bin/vouch '$(DESTDIR)$(PREFIX)/bin/vouch'
	bin/vouch completion bash > '$(DESTDIR)$(PREFIX)/share/bash-completion/completions/vouch'
	bin/vouch completion zsh > '$(DESTDIR)$(PREFIX)/share/zsh/site-functions/_vouch'
	bin/vouch completion fish > '$(DESTDIR)$(PREFIX)/share/fish/vendor_completions.d/vouch.fish'

dist: build $(VSCODE)/node_modules
	.scripts/dist '$(VERSION)'

# With only loopback, so that a peer that CODEX names can reach nothing else.
bench: build
	@$(NEED) git bwrap ip
	go test -c -o bin/bench ./cmd/vouch
	unshare --map-root-user --net sh -c 'ip link set lo up && exec bin/bench -test.run NONE -test.benchtime 1x -test.timeout 0 -test.bench "Overhead|Server|StoredRuns|Graph"'

demo: build
	@$(NEED) git bwrap python3
	@.scripts/demo

test:
	@$(NEED) $(TOOLCHAINS) nvim tmux pytest
	go test -race -skip '^Test(Slow|Editor)' ./...

# Those that take minutes, or need a package registry.
test-slow:
	@$(NEED) $(TOOLCHAINS) mvn cargo linters jdk-sources
	go test -timeout 60m -run '^TestSlow' ./...

test-editors: vsix
	@$(NEED) $(TOOLCHAINS) tmux nvim-0.11 hx emacs code-server chromium
	go test -timeout 30m -run '^TestEditor' ./cmd/vouch

$(VSCODE)/node_modules: $(VSCODE)/package-lock.json
	@$(NEED) node
	cd $(VSCODE) && npm ci --silent && touch node_modules

# The extension for this machine, as bin/vouch.vsix.
vsix: build $(VSCODE)/node_modules
	mkdir -p $(VSCODE)/bin && cp bin/vouch $(VSCODE)/bin/
	cd $(VSCODE) && npm run -s build && npm run -s package -- -o ../../bin/vouch.vsix >/dev/null

lint: $(VSCODE)/node_modules
	@$(NEED) go python3 javac nvim shellcheck luacheck lua-language-server actionlint linters
	$(LINT)/golangci-lint run ./...
	GOOS=darwin go build -o /dev/null ./cmd/vouch
	$(LINT)/ruff check $(PYTHON)
	$(LINT)/ruff format --check $(PYTHON)
	$(LINT)/mypy --strict $(PYTHON)
	javac -Xlint:all -Werror --release 11 -d .tools/classes runtime/lang/java/driver/*.java
	cd $(NODE) && npm ci --silent && npx tsc && npx eslint .
	cd $(VSCODE) && npx tsc && npx eslint .
	luacheck -q editors/nvim testdata
	VIMRUNTIME=$$(nvim --clean --headless -c 'lua io.write(vim.env.VIMRUNTIME)' -c q) lua-language-server --check editors/nvim --logpath .tools/luals
	actionlint docs/github-workflow.yml
	shellcheck .ci/run .scripts/*
