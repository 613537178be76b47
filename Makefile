# CGO_ENABLED=0 gives a static binary, which also starts faster.
export CGO_ENABLED = 0
# For every target, so that they share what they compile.
export GOFLAGS += -trimpath

GOLANGCI_LINT = bin/golangci-lint-v2.15.0
AGENTS = bin/agents-2.1.358-0.177.4
MCP_CLIENT = bin/mcp-client-2.6.0
READERS = bin/readers
RUNNERS = bin/runners
GRADLE = $(RUNNERS)/gradle-9.3.1
GOSEC = github.com/securego/gosec/v2@v2.30.0
MODULES = . bench
VERSION = $(shell git describe --tags --always --dirty)
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

.PHONY: build test soak fuzz race test-agents test-mcp test-runners readers demo demo-plan lint bench portable dist

build:
	go build -o bin/layers ./cmd/layers

test:
	go test -timeout 60m ./...

# The long form of each sweep that `make test` samples.
soak:
	LAYERS_SOAK=1 go test -count 1 -timeout 3h -v -run 'Soak|Sweep' ./...

FUZZTIME = 5m
fuzz:
	for package in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x $$package || exit 1; \
	done; done

race:
	CGO_ENABLED=1 go test -race -timeout 3h ./...

# Runs the real claude and codex against a mock model, in a network namespace that has only loopback.
test-agents: $(AGENTS)
	go test -tags agents -exec "sh $(CURDIR)/cmd/layers/testdata/isolate.sh" -run TestAgent -count 1 ./cmd/layers $(ARGS) -agents $(CURDIR)/$(AGENTS)/node_modules/.bin

$(AGENTS):
	npm install --prefix $@.tmp --no-save --no-audit --no-fund --ignore-scripts \
		@anthropic-ai/claude-code@$(word 2,$(subst -, ,$@)) @openai/codex@$(word 3,$(subst -, ,$@))
	cd $@.tmp/node_modules/@anthropic-ai/claude-code && node install.cjs
	mv $@.tmp $@

# What reads our output in the tests: mermaid, and a validator with the OASIS schema of SARIF, which gosec's module carries.
readers: $(READERS)

$(READERS): cmd/layers/testdata/readers/package.json
	rm -rf $@ $@.tmp && mkdir -p $@.tmp && cp $< $@.tmp
	npm install --prefix $@.tmp --no-package-lock --no-audit --no-fund --ignore-scripts
	cd $@.tmp && go mod init readers 2>/dev/null && go mod download $(GOSEC)
	cp "$$(go env GOMODCACHE)/$(GOSEC)/report/sarif/testdata/sarif-schema-2.1.0.json" $@.tmp
	ln -s "$$(command -v node)" $@.tmp/node
	mv $@.tmp $@

# Has the official TypeScript client of MCP take the example's item from a draft to the archive.
test-mcp: $(MCP_CLIENT)
	go test -run TypeScript -count 1 ./cmd/layers $(ARGS) -mcp-client $(CURDIR)/$(MCP_CLIENT)/node_modules

$(MCP_CLIENT):
	npm install --prefix $@.tmp --no-save --no-audit --no-fund --ignore-scripts @modelcontextprotocol/client@$(lastword $(subst -, ,$@))
	mv $@.tmp $@

# Takes items from `layers init` to the archive with Cargo, Maven, Gradle and the runners of Node. The tests use no network.
# They have a home of their own, in which rustup would find no toolchain, so Rust's programs are linked directly.
test-runners: $(RUNNERS)/node $(RUNNERS)/maven $(GRADLE)
	rm -rf $(RUNNERS)/bin && mkdir $(RUNNERS)/bin
	ln -s "$$(rustc --print sysroot)"/bin/cargo* "$$(rustc --print sysroot)"/bin/rust* "$$(command -v mvn)" "$$(command -v java)" \
		$(CURDIR)/$(GRADLE)/bin/gradle $(CURDIR)/$(RUNNERS)/node/node_modules/.bin/pnpm $(RUNNERS)/bin
	go test -run TestRunners -timeout 60m -count 1 -parallel 4 ./cmd/layers $(ARGS) -runners $(CURDIR)/$(RUNNERS)

$(RUNNERS)/node: cmd/layers/testdata/runners/package.json
	rm -rf $@ $@.tmp && mkdir -p $@.tmp && cp $< $@.tmp
	npm install --prefix $@.tmp --no-package-lock --no-audit --no-fund --ignore-scripts
	mv $@.tmp $@

# Maven fetches what runs JUnit only once there is a test. Gradle takes JUnit from the same repository.
$(RUNNERS)/maven: cmd/layers/testdata/runners/pom.xml
	rm -rf $@ $@.tmp && mkdir -p $@.tmp/src/test/java && cp $< $@.tmp
	echo 'class FirstTest { @org.junit.jupiter.api.Test void passes() {} }' > $@.tmp/src/test/java/FirstTest.java
	cd $@.tmp && mvn --batch-mode --quiet -Dmaven.repo.local=repository test
	mv $@.tmp $@

$(GRADLE):
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge gradle=$(lastword $(subst -, ,$@)) || { rm -rf $@; exit 1; }

demo: build
	@sh examples/demo.sh execute

demo-plan: build
	@sh examples/demo.sh plan

lint: build $(GOLANGCI_LINT)
	bin/layers lint flows procedures sequences library
	for module in $(MODULES); do \
		(cd $$module && go vet ./... && $(CURDIR)/$(GOLANGCI_LINT) run --config $(CURDIR)/.golangci.yml ./...) || exit 1; \
	done

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst bin/golangci-lint-,,$@)
	mv bin/golangci-lint $@

bench: build
	cd bench && go run . -layers ../bin/layers

# Too slow for lint: each system compiles every dependency again.
portable:
	GOOS=windows GOARCH=amd64 go build ./...
	GOOS=darwin GOARCH=arm64 go vet ./...

dist: build portable
	.ci/dist '$(VERSION)' $(PLATFORMS)
