package testrun

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"slices"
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
	Errors   int    `xml:"errors,attr"` // always 0, but some readers require it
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
	File    string       `xml:"file,attr"`
	Line    int          `xml:"line,attr,omitempty"`
	Time    string       `xml:"time,attr"`
	Failure *junitReason `xml:"failure"`
	Skipped *junitReason `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitReason struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the results as JUnit XML, with a suite for each file.
func JUnit(results []Result) ([]byte, error) {
	report := junitReport{junitCounts: countJUnit(results)}
	for len(results) > 0 {
		n := slices.IndexFunc(results, func(r Result) bool { return r.File != results[0].File })
		if n < 0 {
			n = len(results)
		}
		report.Suites = append(report.Suites, newJUnitSuite(results[:n]))
		results = results[n:]
	}
	data, err := xml.MarshalIndent(report, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data), err
}

func newJUnitSuite(results []Result) junitSuite {
	file := filepath.ToSlash(results[0].File)
	suite := junitSuite{Name: file, junitCounts: countJUnit(results), Skipped: Count(results).Skipped}
	for _, r := range results {
		c := junitCase{Name: cmp.Or(r.Name, "(while loading)"), Class: file, File: file, Line: r.Line, Time: seconds(r.Elapsed), Output: r.Output}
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

func countJUnit(results []Result) junitCounts {
	var elapsed time.Duration
	for _, r := range results {
		elapsed += r.Elapsed
	}
	return junitCounts{Tests: len(results), Failures: Count(results).Failed, Time: seconds(elapsed)}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
