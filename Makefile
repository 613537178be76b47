# CGO_ENABLED=0 gives a static binary, which also starts faster.
export CGO_ENABLED = 0

GOLANGCI_LINT = bin/golangci-lint-v2.15.0
MODULES = . bench examples/color-profile

.PHONY: build test demo demo-plan lint bench

build:
	go build -trimpath -o bin/layers ./cmd/layers

test:
	go test ./...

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
