package runner

import "strings"

// gradle reads its test cases as Maven does.
func gradle() *Runner {
	return &Runner{
		Name: "gradle",
		Files: Files{
			Tests:     []string{"**/src/{test,testFixtures,*Test}/**"},
			Settings:  []string{"**/{gradlew,gradle.properties,settings.gradle*}", "**/gradle/wrapper/**"},
			Manifests: []string{"**/{build.gradle*,libs.versions.toml}"},
			LockFiles: map[string][]string{"build.gradle": {"gradle.lockfile"}, "build.gradle.kts": {"gradle.lockfile"}},
		},
		startsAt: func(words []string) int { return programAt(words, "gradle", "gradlew") },
		detect:   detectGradle,
		report:   JUnitReport,
		// A test task that is up to date or cached writes no report, and a daemon would run the tests outside the sandbox.
		reportArgs:  []string{"cleanTest", "--no-build-cache", "--no-daemon", "--continue", "--console=plain"},
		argsFirst:   true,
		reportFiles: "**/build/test-results/**/TEST-*.xml",
		junitEnv:    nameRowsByMethod,
		unreported:  gradleSilence,
		locate:      locateClass,
		extensions:  jvmExtensions,
		Grain:       ByPath | ByName,
		narrow:      narrowGradle,
	}
}

func detectGradle(f Folder) *Proposal {
	if !f.matches("build.gradle*", "settings.gradle*") || f.has("pom.xml") {
		return nil
	}
	part, _ := Inspect(f, buildTool(f, "gradle", "./gradlew")+" test").askForReport(f)
	return &Proposal{Language: "Java", Tests: []Part{part}, coversBelow: true}
}

// nameRowsByMethod has JUnit name each row of a parameterised test as Maven does. Gradle would otherwise report a row by
// its number and its values alone, and no plan could name the test.
func nameRowsByMethod(_ string, getenv func(string) string) []string {
	const option = "-Djunit.jupiter.params.displayname.default={displayName}[{index}]"
	return []string{strings.TrimSpace("JAVA_TOOL_OPTIONS=" + option + " " + getenv("JAVA_TOOL_OPTIONS"))}
}

func gradleSilence(output string) silence {
	switch {
	case containsAny(output, "Compilation failed", "Compilation error"):
		return didNotBuild
	case strings.Contains(output, "BUILD SUCCESSFUL") && !strings.Contains(output, ":test UP-TO-DATE"):
		return hadNoTests
	}
	return didNotRun
}

// narrowGradle needs the test task to be the last word, since --tests belongs to the task before it.
func narrowGradle(c *Command, s Selection) string {
	if c.hasFlag("--tests") || len(s.Paths) == 0 || len(c.args) == 0 || !strings.HasSuffix(c.args[len(c.args)-1], "test") {
		return ""
	}
	var args []string
	for _, file := range s.Paths {
		if !picksMethods(s) {
			args = append(args, "--tests", quote(classOf(file)))
			continue
		}
		for _, name := range s.Names {
			args = append(args, "--tests", quote(classOf(file)+"."+name))
			args = append(args, "--tests", quote(classOf(file)+"$*."+name)) // This is for nested classes.
		}
	}
	return c.with(args...)
}
