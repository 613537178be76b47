package interpreter

import (
	"slices"

	"layers/internal/store"
)

// firstPatterns returns the default globs of the first release, whose runs do not record them. Such a run has taken its
// steps by these, so it must be replayed by them.
func firstPatterns() *store.Patterns {
	manifests := []string{"**/{go.mod,package.json,pyproject.toml,setup.py,setup.cfg,requirements*.txt,Cargo.toml,Gemfile,pom.xml,build.gradle*}"}
	return &store.Patterns{
		Tests: []string{
			"**/*_test.go", "**/testdata/**", "**/test_*.py", "**/*_test.py", "**/*.{test,spec}.{js,jsx,ts,tsx,mjs,cjs,mts,cts}",
			"**/__tests__/**", "**/__snapshots__/**", "**/test/**", "**/tests/**", "**/*_{test,spec}.rb",
		},
		Manifests: manifests,
		Guarded: slices.Concat([]string{
			"**/{Makefile,GNUmakefile,makefile,*.mk,justfile,Taskfile.y*ml}", ".github/workflows/**", ".gitlab-ci.yml",
			"**/{go.sum,go.work,go.work.sum,package-lock.json,yarn.lock,pnpm-lock.yaml,.npmrc,tsconfig*.json,Cargo.lock,build.rs}",
			"**/{jest,vitest,vite,babel,playwright}.config.*", "**/{.mocharc*,pytest.ini,tox.ini,noxfile.py,conftest.py}",
			".mcp.json", "{.claude,.codex,.cursor,.vscode}/**",
		}, manifests),
	}
}

// patternsOf returns the default globs that a run started with.
func patternsOf(header store.Header) *store.Patterns {
	if header.Patterns == nil {
		return firstPatterns()
	}
	return header.Patterns
}
