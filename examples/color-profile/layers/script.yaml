# This is a script that stands in for a model. Every call below was written in
# advance, and goes through the same limits and gates as a model's would.
#
# A card takes the first unused entry whose role matches and whose `card` texts
# all occur in the card, so the more specific entries come first.

# Planning, for when WI-12 is a draft with no plan. The planner first raises a
# design choice (the third entry), then drafts the plan that fits the answer.

- role: planner
  card: ["Decided: ", "=> lookup table"]
  calls:
    - finish:
        objective: &objective >-
          Make 'para' tags of all five function types give the curve that ICC.1 defines, or an
          error. Today types 1 to 4 are read as a plain gamma. Also test the single-entry 'curv'
          tag and correct its comment.
        architecture: >-
          All changes are in package `icc`. `parsePara` reads as many parameters as the function
          type has. Type 0 stays a gamma. For types 1 to 4 it builds the formula and samples it at
          4096 points into `Curve.Table`, which `Eval` already interpolates.
        constraints:
          - The public `Curve` type stays as it is.
          - The four complex function types (1 to 4) are sampled into a lookup table.
        tasks:
          - &task1
            task: Test that a 'para' tag with missing parameters is rejected
            kind: test
            files: [icc/para_test.go]
            tests: [TestParaRejectsMissingParameters]
            finding: F001
          - &task2
            task: Read every parameter of the function type
            kind: implement
            files: [icc/para.go]
            tests: [TestParaRejectsMissingParameters]
            finding: F001
          - &task3
            task: Test function types 1 and 2
            kind: test
            files: [icc/para_test.go]
            tests: [TestParaType1CutsOff, TestParaType2AddsOffset, TestParaRejectsUndefinedBreakPoint]
            finding: F001
          - task: Sample function types 1 and 2 into a lookup table
            kind: implement
            files: [icc/para.go, icc/formula.go]
            tests: [TestParaType1CutsOff, TestParaType2AddsOffset, TestParaRejectsUndefinedBreakPoint]
            finding: F001
          - &task5
            task: Test function types 3 and 4
            kind: test
            files: [icc/para_test.go]
            tests: [TestParaType3MatchesSRGB, TestParaType4OffsetsBothSegments]
            finding: F001
          - &task6
            task: Add the formulas of function types 3 and 4
            kind: implement
            files: [icc/para.go, icc/formula.go]
            tests: [TestParaType3MatchesSRGB, TestParaType4OffsetsBothSegments]
            finding: F001
          - &task7
            task: Cover the single-entry 'curv' tag
            kind: test
            files: [icc/tag_test.go]
            tests: [TestCurvSingleEntryIsGamma]
            finding: F002
          - &task8
            task: Correct the comment on the single-entry 'curv' tag
            kind: other
            files: [icc/tag.go]
            tests: [TestCurvSingleEntryIsGamma]
            finding: F002
        tests: &tests
          - description: A tag that is one parameter short gives ErrTruncated
            type: unit
            test: TestParaRejectsMissingParameters
            finding: F001
          - description: Type 1 is 0 below -b/a and (aX + b)^g from there up
            type: unit
            test: TestParaType1CutsOff
            finding: F001
          - description: Type 2 adds c on both sides of -b/a and is clipped at 1
            type: unit
            test: TestParaType2AddsOffset
            finding: F001
          - description: Types 1 and 2 give ErrInvalid when a is 0
            type: unit
            test: TestParaRejectsUndefinedBreakPoint
            finding: F001
          - description: Type 3 with the sRGB parameters gives the sRGB curve
            type: unit
            test: TestParaType3MatchesSRGB
            finding: F001
          - description: Type 4 adds f below d and e from there up
            type: unit
            test: TestParaType4OffsetsBothSegments
            finding: F001
          - description: A 'curv' tag with one entry is a gamma
            type: coverage
            test: TestCurvSingleEntryIsGamma
            finding: F002
        acceptance: &acceptance
          - The seven required tests pass, and so does every test that passed before.
          - The sRGB curve is within 0.0001 of its definition at all 256 8-bit inputs.
          - The comment on the single-entry 'curv' tag says what the code does.

- role: planner
  card: ["Decided: ", "=> closed form"]
  calls:
    - finish:
        objective: *objective
        architecture: >-
          All changes are in package `icc`. `parsePara` reads as many parameters as the function
          type has. Type 0 stays a gamma. For types 1 to 4 it builds the formula and stores it in
          the `Curve`, and `Eval` calls it.
        constraints:
          - The public `Curve` type gains one unexported field and no exported one.
          - The four complex function types (1 to 4) are evaluated directly, with no sampling.
        tasks:
          - *task1
          - *task2
          - *task3
          - task: Evaluate function types 1 and 2 from their formulas
            kind: implement
            files: [icc/curve.go, icc/para.go, icc/formula.go]
            tests: [TestParaType1CutsOff, TestParaType2AddsOffset, TestParaRejectsUndefinedBreakPoint]
            finding: F001
          - *task5
          - *task6
          - *task7
          - *task8
        tests: *tests
        acceptance: *acceptance

- role: planner
  calls:
    - read: {path: icc/para.go}
    - read: {path: icc/curve.go}
    - finish:
        choices:
          - question: How should a Curve represent function types 1 to 4?
            options: ["lookup table", "closed form"]
            background: >-
              A Curve holds a gamma or a table, and these four types are neither. Sampling them
              into a table leaves the public type as it is, but costs 32 KiB a curve and a small
              interpolation error. The closed form is exact, but Curve needs a third
              representation, which callers that read Gamma and Table cannot see.

# The tasks. Only task 4 differs between the two plans.

- role: tester
  card: ["Task 1 of WI-12"]
  calls:
    - read: {path: icc/helpers_test.go}
    - create:
        path: icc/para_test.go
        content: |
          package icc

          import (
          	"errors"
          	"testing"
          )

          func TestParaRejectsMissingParameters(t *testing.T) {
          	params := []float64{2.2, 1, 0, 0, 0, 0, 0}
          	for funcType, count := range []int{1, 3, 4, 5, 7} {
          		if _, err := ParseCurve(paraTag(uint16(funcType), params[:count]...)); err != nil {
          			t.Errorf("type %d with all its parameters: %v", funcType, err)
          		}
          		_, err := ParseCurve(paraTag(uint16(funcType), params[:count-1]...))
          		if !errors.Is(err, ErrTruncated) {
          			t.Errorf("type %d, one parameter short: error = %v, want %v", funcType, err, ErrTruncated)
          		}
          	}
          }
    - finish: {summary: "Added a test that gives each function type one parameter too few."}

- role: coder
  card: ["Task 2 of WI-12"]
  calls:
    - read: {path: icc/para.go}
    - patch:
        diff: |
          --- a/icc/para.go
          +++ b/icc/para.go
          @@ -8,10 +8,17 @@
          +// paramCounts gives the number of parameters of each function type.
          +var paramCounts = [...]int{1, 3, 4, 5, 7}
          +
           // parsePara decodes a parametricCurveType body. ICC.1 defines function types 0 to 4.
           func parsePara(funcType uint16, body []byte) (Curve, error) {
          -	if funcType > 4 {
          +	if int(funcType) >= len(paramCounts) {
           		return Curve{}, fmt.Errorf("%w: function type %d", ErrInvalid, funcType)
           	}
          -	if len(body) < 4 {
          +	params := make([]float64, paramCounts[funcType])
          +	if len(body) < 4*len(params) {
           		return Curve{}, fmt.Errorf("%w: parameters of function type %d", ErrTruncated, funcType)
           	}
          -	return Curve{Gamma: s15Fixed16(body)}, nil
          +	for i := range params {
          +		params[i] = s15Fixed16(body[4*i:])
          +	}
          +	return Curve{Gamma: params[0]}, nil
           }
    - finish: {summary: "parsePara now reads all the parameters of the function type and rejects a short tag."}

- role: tester
  card: ["Task 3 of WI-12"]
  calls:
    - read: {path: icc/para_test.go}
    - edit:
        path: icc/para_test.go
        old: |
          func TestParaRejectsMissingParameters(t *testing.T) {
        new: |
          func TestParaType1CutsOff(t *testing.T) {
          	// Y = (1.25X - 0.25)^2 from X = 0.2 up, and 0 below.
          	curve := mustParseCurve(t, paraTag(1, 2, 1.25, -0.25))
          	checkPoints(t, curve, []point{{0, 0}, {0.1, 0}, {0.2, 0}, {0.6, 0.25}, {1, 1}})
          }

          func TestParaType2AddsOffset(t *testing.T) {
          	// Y = (1.25X - 0.25)^2 + 0.125 from X = 0.2 up, and 0.125 below. Y is clipped at 1.
          	curve := mustParseCurve(t, paraTag(2, 2, 1.25, -0.25, 0.125))
          	checkPoints(t, curve, []point{{0, 0.125}, {0.1, 0.125}, {0.6, 0.375}, {1, 1}})
          }

          func TestParaRejectsUndefinedBreakPoint(t *testing.T) {
          	// Types 1 and 2 change segment at X = -b/a, so a cannot be 0.
          	for i, tag := range [][]byte{paraTag(1, 2, 0, 0.5), paraTag(2, 2, 0, 0.5, 0.125)} {
          		if _, err := ParseCurve(tag); !errors.Is(err, ErrInvalid) {
          			t.Errorf("type %d: error = %v, want %v", i+1, err, ErrInvalid)
          		}
          	}
          }

          func TestParaRejectsMissingParameters(t *testing.T) {
    - finish: {summary: "Added tests for function types 1 and 2, with values worked out from the ICC.1 formulas."}

# Task 4 of the closed-form plan.
- role: coder
  card: ["Task 4 of WI-12", "evaluated directly, with no sampling"]
  calls:
    - read: {path: icc/para.go}
    - read: {path: icc/curve.go}
    - &create-formula
      create:
        path: icc/formula.go
        content: |
          package icc

          import (
          	"fmt"
          	"math"
          )

          // formula is the shape that the complex function types share:
          // (aX + b)^g + e from X = d up, and cX + f below.
          type formula struct {
          	g, a, b, c, d, e, f float64
          }

          // newFormula maps a function type's parameters, in tag order, onto that shape.
          func newFormula(funcType uint16, p []float64) (*formula, error) {
          	fn := &formula{g: p[0], a: p[1], b: p[2]}
          	switch funcType {
          	case 1, 2:
          		if fn.a == 0 {
          			return nil, fmt.Errorf("%w: function type %d with a = 0", ErrInvalid, funcType)
          		}
          		fn.d = -fn.b / fn.a
          		if funcType == 2 {
          			fn.e, fn.f = p[3], p[3]
          		}
          	}
          	return fn, nil
          }

          // eval returns the formula's value at x, clipped to [0, 1].
          func (fn *formula) eval(x float64) float64 {
          	if x < fn.d {
          		return clamp(fn.c*x + fn.f)
          	}
          	// A negative base has no real power, and rounding can give one at the break point.
          	return clamp(math.Pow(max(fn.a*x+fn.b, 0), fn.g) + fn.e)
          }
    - edit:
        path: icc/curve.go
        old: "\tTable []float64\n"
        new: |2
          	Table []float64

          	// formula is set for parametric function types 1 to 4, and overrides Gamma and Table.
          	formula *formula
    - edit:
        path: icc/curve.go
        old: "\tx = clamp(x)\n"
        new: |2
          	x = clamp(x)
          	if c.formula != nil {
          		return c.formula.eval(x)
          	}
    - edit:
        path: icc/para.go
        old: "\treturn Curve{Gamma: params[0]}, nil\n"
        new: |2
          	if funcType == 0 || funcType > 2 {
          		return Curve{Gamma: params[0]}, nil
          	}
          	fn, err := newFormula(funcType, params)
          	if err != nil {
          		return Curve{}, err
          	}
          	return Curve{formula: fn}, nil
    - finish: {summary: "A Curve of function type 1 or 2 now carries its formula, and Eval calls it."}

# Task 4 of the lookup-table plan.
- role: coder
  card: ["Task 4 of WI-12"]
  calls:
    - read: {path: icc/para.go}
    - *create-formula
    - edit:
        path: icc/para.go
        old: |
          // paramCounts gives the number of parameters of each function type.
        new: |
          // tableSize is the number of samples taken from a formula.
          const tableSize = 4096

          // paramCounts gives the number of parameters of each function type.
    - edit:
        path: icc/para.go
        old: "\treturn Curve{Gamma: params[0]}, nil\n"
        new: |2
          	if funcType == 0 || funcType > 2 {
          		return Curve{Gamma: params[0]}, nil
          	}
          	fn, err := newFormula(funcType, params)
          	if err != nil {
          		return Curve{}, err
          	}
          	table := make([]float64, tableSize)
          	for i := range table {
          		table[i] = fn.eval(float64(i) / (tableSize - 1))
          	}
          	return Curve{Table: table}, nil
    - finish: {summary: "Function types 1 and 2 are now sampled from their formulas into a table of 4096 entries."}

- role: tester
  card: ["Task 5 of WI-12"]
  calls:
    - read: {path: icc/para_test.go}
    - edit:
        path: icc/para_test.go
        old: "\t\"errors\"\n"
        new: "\t\"errors\"\n\t\"math\"\n"
    - edit:
        path: icc/para_test.go
        old: |
          func TestParaRejectsUndefinedBreakPoint(t *testing.T) {
        new: |
          func TestParaType3MatchesSRGB(t *testing.T) {
          	curve := mustParseCurve(t, paraTag(3, 2.4, 1/1.055, 0.055/1.055, 1/12.92, 0.04045))
          	for level := range 256 {
          		// The sRGB decoding function of IEC 61966-2-1.
          		x := float64(level) / 255
          		want := x / 12.92
          		if x > 0.04045 {
          			want = math.Pow((x+0.055)/1.055, 2.4)
          		}
          		checkPoints(t, curve, []point{{x, want}})
          		if t.Failed() {
          			return
          		}
          	}
          }

          func TestParaType4OffsetsBothSegments(t *testing.T) {
          	// Y = (0.5X + 0.25)^2 + 0.125 from X = 0.5 up, and 0.625X + 0.0625 below.
          	curve := mustParseCurve(t, paraTag(4, 2, 0.5, 0.25, 0.625, 0.5, 0.125, 0.0625))
          	checkPoints(t, curve, []point{{0, 0.0625}, {0.2, 0.1875}, {0.5, 0.375}, {0.7, 0.485}, {1, 0.6875}})
          }

          func TestParaRejectsUndefinedBreakPoint(t *testing.T) {
    - finish: {summary: "Added tests for function type 3, against the sRGB definition, and for type 4."}

- role: coder
  card: ["Task 6 of WI-12"]
  calls:
    - read: {path: icc/formula.go}
    - edit:
        path: icc/formula.go
        old: "\t}\n\treturn fn, nil\n"
        new: |2
          	case 3:
          		fn.c, fn.d = p[3], p[4]
          	case 4:
          		fn.c, fn.d, fn.e, fn.f = p[3], p[4], p[5], p[6]
          	}
          	return fn, nil
    - read: {path: icc/para.go}
    - edit:
        path: icc/para.go
        old: "if funcType == 0 || funcType > 2 {"
        new: "if funcType == 0 {"
    - check: {name: test}
    - finish: {summary: "Function types 3 and 4 now follow their formulas, so only type 0 is read as a plain gamma."}

- role: tester
  card: ["Task 7 of WI-12"]
  calls:
    - read: {path: icc/tag_test.go}
    - edit:
        path: icc/tag_test.go
        old: |
          func TestCurvTable(t *testing.T) {
        new: |
          func TestCurvSingleEntryIsGamma(t *testing.T) {
          	// 0x0280 is 2.5 as a u8Fixed8Number.
          	checkPoints(t, mustParseCurve(t, curvTag(0x0280)), []point{{0, 0}, {0.25, 0.03125}, {1, 1}})
          }

          func TestCurvTable(t *testing.T) {
    - finish: {summary: "Added a test for the single-entry 'curv' tag, which passes at once because the code was right."}

- role: coder
  card: ["Task 8 of WI-12"]
  calls:
    - read: {path: icc/tag.go}
    - edit:
        path: icc/tag.go
        old: "// A single entry is a constant output level."
        new: "// A single entry is a gamma with 8 fraction bits (u8Fixed8Number)."
    - finish: {summary: "The comment now says that a single entry is a gamma."}
