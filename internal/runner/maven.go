package runner

import (
	"path"
	"slices"
	"strings"
)

var jvmExtensions = []string{".java", ".kt", ".groovy", ".scala"}

func maven() *Runner {
	return &Runner{
		Name: "maven",
		Files: Files{
			Tests:     []string{"**/src/test/**"},
			Settings:  []string{"**/{mvnw,junit-platform.properties}", "**/.mvn/**"},
			Manifests: []string{"**/pom.xml"},
		},
		startsAt: func(words []string) int { return programAt(words, "mvn", "mvnw") },
		detect:   detectMaven,
		report:   JUnitReport,
		// Without the last of these, a failure in one module keeps the modules that need it from being tested.
		reportArgs:  []string{"--batch-mode", "--no-transfer-progress", "-Dmaven.test.failure.ignore=true"},
		reportEnv:   "-",
		reportFiles: "**/target/{surefire,failsafe}-reports/TEST-*.xml",
		readCase:    readJVMCase,
		unreported:  mavenSilence,
		locate:      locateClass,
		extensions:  jvmExtensions,
		Grain:       ByPath | ByName,
		narrow:      narrowMaven,
	}
}

func detectMaven(f Folder) *Proposal {
	if !f.has("pom.xml") {
		return nil
	}
	part, _ := Inspect(f, buildTool(f, "mvn", "./mvnw")+" test").askForReport(f)
	return &Proposal{Language: "Java", Tests: []Part{part}, coversBelow: true}
}

// buildTool prefers the project's wrapper, which pins the version. A wrapper downloads that version on first use, so it is
// passed over for an installed program if it does not start here.
func buildTool(f Folder, program, wrapper string) string {
	if f.has(wrapper) && (!f.Installed(program) || f.Succeeds(f.Path("."), f.Path(wrapper), "--version")) {
		return wrapper
	}
	return program
}

func mavenSilence(output string) silence {
	switch {
	case containsAny(output, "COMPILATION ERROR", "Compilation failure"):
		return didNotBuild
	case strings.Contains(output, "BUILD SUCCESS"):
		return hadNoTests
	}
	return didNotRun
}

func narrowMaven(c *Command, s Selection) string {
	if c.hasFlag("-Dtest") || len(s.Paths) == 0 {
		return ""
	}
	methods := ""
	if picksMethods(s) {
		methods = "#" + strings.Join(s.Names, "+")
	}
	var classes []string
	for _, file := range s.Paths {
		classes = append(classes, classOf(file)+methods, classOf(file)+"$*"+methods) // The second is for nested classes.
	}
	return c.with("-Dtest="+quote(strings.Join(classes, ",")), "-Dsurefire.failIfNoSpecifiedTests=false")
}

// picksMethods reports whether a selection's names can be those of methods. A display name cannot, so its whole class runs.
func picksMethods(s Selection) bool {
	return len(s.Names) > 0 && !slices.ContainsFunc(s.Names, isNoIdentifier)
}

func classOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// readJVMCase takes a case of Maven or Gradle. It spells `adds(int, int)[1]` as `adds[1]` and `adds()` as `adds`.
func readJVMCase(c *junitCase, suite string, t *tally) bool {
	if !t.isJVM {
		return false
	}
	test := c.test(suite)
	if method, rest, found := strings.Cut(test.Name, "("); found && !isNoIdentifier(method) {
		_, row, _ := strings.Cut(rest, ")")
		test.Name = method + row
	}
	if slices.Contains([]string{"", "initializationError", "executionError", c.Class}, test.Name) { // The class failed before its tests ran.
		t.breaks(test.Suite, test.Message)
	} else {
		t.add(test)
	}
	return true
}

// locateClass names a file after a test's class. The runners pick classes by name, so its folder makes no difference.
func locateClass(Folder) func(Test) string {
	return func(t Test) string {
		outer, _, _ := strings.Cut(t.Suite[strings.LastIndex(t.Suite, ".")+1:], "$")
		return outer + ".java"
	}
}
