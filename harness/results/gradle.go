package results

import (
	"encoding/xml"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"runparity/adapters/sys/disk"
)

// isGradles knows a report by the results that Gradle keeps for itself beside it, however Gradle was started.
func isGradles(report string) bool { return disk.Exists(filepath.Dir(report), "binary") }

// askedFor reports whether the command asked Gradle for the task that writes to a folder.
func (b *build) askedFor(folder string) bool {
	if b == nil || b.tool != &gradle || slices.Contains(strings.Split(folder, "/"), "buildSrc") {
		return false
	}
	task := path.Base(folder)
	asked := false
	for i, arg := range b.args {
		excluded := i > 0 && (b.args[i-1] == "-x" || b.args[i-1] == "--exclude-task")
		if excluded && (arg == task || strings.HasSuffix(arg, ":"+task)) {
			return false
		}
		// A bare name is the task of every module, and :cart:test that of the module in the folder cart.
		module, name := path.Split(strings.ReplaceAll(arg, ":", "/"))
		inModule := module == "" || strings.TrimPrefix(module, "/")+"build/test-results/"+task == folder
		runsTask := name == task || task == "test" && (name == "check" || name == "build")
		asked = asked || !excluded && inModule && runsTask
	}
	return asked
}

// <testsuite name="CartTest" tests="2" skipped="0" failures="0" errors="0" timestamp="2027-01-02T08:40:11.204Z"
// Gradle 9. Older versions leave out the fraction and the Z, and also mean UTC.
var suiteStart = regexp.MustCompile(`<testsuite [^>]*?\btimestamp="(2[\d-]+T[\d:.]+)Z?"`)

// beganAt returns when the class of a report began, or the zero time if the report is not Gradle's.
func beganAt(report string) (began time.Time) {
	if !isGradles(report) {
		return began
	}
	if found := suiteStart.FindStringSubmatch(disk.Head(report, headBytes)); found != nil {
		began, _ = time.Parse("2006-01-02T15:04:05", found[1]) // which takes a fraction too
	}
	return began
}

// ranBefore goes by what a report says of itself, since Gradle's build cache gives a restored file the date of today.
func ranBefore(report string, moment time.Time) bool {
	began := beganAt(report)
	return !began.IsZero() && began.Before(moment.Truncate(time.Second))
}

// suspectedExits returns the tests that seem to have called System.exit(0). Gradle then succeeds,
// calls that test skipped and omits all after it (gradle/gradle#3610). So it is the last of its task.
func suspectedExits(dir string, reports []string) (tests []string) {
	began, latest := map[string]time.Time{}, map[string]time.Time{}
	for _, report := range reports {
		began[report] = beganAt(disk.From(dir, report))
		if task := path.Dir(report); began[report].After(latest[task]) {
			latest[task] = began[report]
		}
	}
	for _, report := range reports {
		if began[report].IsZero() || began[report].Before(latest[path.Dir(report)]) {
			continue
		}
		if test := lastTestOf(disk.From(dir, report)); test.seemsCutOff() {
			tests = append(tests, test.Class+"."+test.Name)
		}
	}
	return tests
}

// Gradle 9.3:
//
//	<testcase name="blows" classname="FuseTest" time="0.322"><skipped/></testcase>
type gradleTest struct {
	Name    string  `xml:"name,attr"`
	Class   string  `xml:"classname,attr"`
	Seconds float64 `xml:"time,attr"`
	Skipped *struct {
		Reason string `xml:"message,attr"`
	} `xml:"skipped"`
}

// exitSeconds is how long a JVM that exits waits for its threads that read a socket, as a worker of Gradle's has.
const exitSeconds = 0.3

// seemsCutOff is false for a disabled test, which takes no time, and for a failed assumption, which has a reason.
func (t gradleTest) seemsCutOff() bool {
	return t.Skipped != nil && t.Skipped.Reason == "" && t.Seconds >= exitSeconds
}

// lastTestOf leaves it to the reader of the report to tell of any damage.
func lastTestOf(report string) (last gradleTest) {
	file, err := os.Open(report)
	if err != nil {
		return last
	}
	defer file.Close()
	var suite struct {
		Tests []gradleTest `xml:"testcase"`
	}
	if xml.NewDecoder(file).Decode(&suite) != nil || len(suite.Tests) == 0 {
		return last
	}
	return suite.Tests[len(suite.Tests)-1]
}
