package testrun

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	File    string       `xml:"file,attr,omitempty"`
	Line    int          `xml:"line,attr,omitempty"`
	Time    string       `xml:"time,attr"`
	Failure *junitReason `xml:"failure"`
	Error   *junitReason `xml:"error"`
	Skipped *junitReason `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitReason struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the results as JUnit XML, with a suite for each file. If the run
// itself failed, a last suite holds that error, so that the report of a run that
// found nothing or was cut short is never green.
func JUnit(results []Result, failure error) ([]byte, error) {
	report := junitReport{junitCounts: countJUnit(results)}
	for len(results) > 0 {
		n := slices.IndexFunc(results, func(r Result) bool { return r.File != results[0].File })
		if n < 0 {
			n = len(results)
		}
		report.Suites = append(report.Suites, newJUnitSuite(results[:n]))
		results = results[n:]
	}
	if failure != nil {
		report.Tests, report.Errors = report.Tests+1, 1
		report.Suites = append(report.Suites, junitSuite{
			Name: "lxsh", junitCounts: junitCounts{Tests: 1, Errors: 1, Time: seconds(0)},
			Cases: []junitCase{{Name: "(the whole run)", Class: "lxsh", Time: seconds(0), Error: &junitReason{Message: failure.Error()}}},
		})
	}
	data, err := xml.MarshalIndent(report, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data), err
}

func newJUnitSuite(results []Result) junitSuite {
	file := filepath.ToSlash(results[0].File)
	suite := junitSuite{Name: file, junitCounts: countJUnit(results), Skipped: Count(results).Skipped}
	for _, r := range results {
		c := junitCase{Name: cmp.Or(r.Name, "(while loading)"), Class: className(file), File: file, Line: r.Line, Time: seconds(r.Elapsed), Output: r.Output}
		switch r.Status {
		case Failed:
			c.Failure = &junitReason{r.Message, r.Report + "\n  rerun: " + r.rerun()}
		case Skipped:
			c.Skipped = &junitReason{Message: r.Message}
		}
		suite.Cases = append(suite.Cases, c)
	}
	return suite
}

// className turns "unit/add_test.star" into "unit.add_test". Jenkins and others
// read a class name as Java's, with a dot after each package.
func className(file string) string {
	var parts []string
	for part := range strings.SplitSeq(strings.TrimSuffix(file, ".star"), "/") {
		if strings.Trim(part, ".") != "" {
			parts = append(parts, strings.ReplaceAll(part, ".", "_"))
		}
	}
	return strings.Join(parts, ".")
}

func countJUnit(results []Result) junitCounts {
	var elapsed time.Duration
	for _, r := range results {
		elapsed += r.Elapsed
	}
	return junitCounts{Tests: len(results), Failures: Count(results).Failed, Time: seconds(elapsed)}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
