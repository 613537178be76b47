checks:
  test: {run: "go test -json ./...", report: go-json}
