package cases

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters"
	"runparity/adapters/reportfiles"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/view/terminal"
	"runparity/parity/cases/truth"
)

// IsFolder tells a case folder from a folder of reports, of which one may be called output.xml.
func IsFolder(folder string) bool {
	if entries, _ := os.ReadDir(folder); isCase(entries) {
		return true
	} else if len(filesIn(folder, isOutput)) == 0 {
		return false
	}
	found, _ := reportfiles.List(folder)
	return !slices.ContainsFunc(found.Reports, func(name string) bool { return !isOutput(name) })
}

// Reports is a folder of reports, which are one run.
type Reports struct{ reportfiles.Folder }

// FindReports fails on a folder that has none.
func FindReports(folder string) (Reports, error) {
	found, err := reportfiles.List(folder)
	if err != nil {
		return Reports{}, err
	} else if len(found.Reports) == 0 {
		return Reports{}, fmt.Errorf("%s holds no report (%s), and no output.* of a case: name a log by itself",
			folder, strings.Join(reportfiles.Extensions, ", "))
	}
	for _, name := range found.Reports {
		if base := path.Base(name); base == manifestFile || base == truth.FileName {
			return Reports{}, fmt.Errorf("%s holds case folders, which are not one run: name one, such as %s",
				folder, filepath.Join(folder, path.Dir(name)))
		}
	}
	listed := len(found.Reports)
	found.Reports = reportfiles.WithoutCopies(folder, found.Reports)
	found.Others += listed - len(found.Reports)
	return Reports{found}, nil
}

// Read adds the reports up.
func (r Reports) Read(formats []string, secrets *secret.Masker) (*result.Report, error) {
	report, _, err := adapters.ReadFiles(secrets.Blob(r.Side()), adapters.Options{Formats: formats})
	if err != nil {
		return nil, err
	} else if report.Format == "" {
		return nil, fmt.Errorf("%s holds no report that can be read: %s", r.Path, report.Doubts[0])
	}
	report.PlaceAll(result.Span{}) // a span cannot name its file
	return report, nil
}

// Note says how many files were taken.
func (r Reports) Note() string {
	others := ""
	if r.Others > 0 {
		others = ", and left out " + terminal.Count(r.Others, "other file")
	}
	return fmt.Sprintf("%s: read %s as one run%s", r.Path, terminal.Count(len(r.Reports), "report"), others)
}
