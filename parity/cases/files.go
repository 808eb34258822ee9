package cases

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runparity/parity/cases/truth"
)

// Files lists what Find would read at a path. It reads none of them, and so also lists a damaged case.
func Files(location string) []string {
	entries, err := os.ReadDir(location)
	if err != nil {
		return logFiles(location)
	}
	entries = slices.DeleteFunc(entries, isAside)
	if isCase(entries) {
		return CaseFiles(location)
	}
	var files []string
	for _, entry := range entries {
		if inner := filepath.Join(location, entry.Name()); entry.IsDir() {
			files = append(files, Files(inner)...)
		} else {
			files = append(files, inner)
		}
	}
	return files
}

// logFiles returns a log, with the truth and the native report beside it.
func logFiles(log string) []string {
	folder, name := filepath.Dir(log), filepath.Base(log)
	witness := strings.TrimSuffix(name, filepath.Ext(name)) + ".witness."
	belongs := func(other string) bool { return other == name+truth.Suffix || strings.HasPrefix(other, witness) }
	files := filesIn(folder, belongs)
	if isOutput(name) {
		files = append(files, CaseFiles(folder)...)
	}
	return append(files, log)
}

// CaseFiles lists what Read would read in a folder.
func CaseFiles(folder string) []string {
	return filesIn(folder, func(name string) bool {
		return isOutput(name) || slices.Contains([]string{sideFile, manifestFile, truth.FileName}, name)
	})
}

func filesIn(folder string, wanted func(name string) bool) (files []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range slices.DeleteFunc(entries, fs.DirEntry.IsDir) {
		if wanted(entry.Name()) {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files
}
