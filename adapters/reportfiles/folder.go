package reportfiles

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/capture"
)

// Extensions are those of the reports in a folder. Surefire's also holds a .txt for each class, and dumps.
var Extensions = []string{".xml", ".trx", ".json", ".jsonl", ".ndjson", ".tap"}

// companions are what runners put beside their reports: summaries of the same tests, and the coverage of dotnet test.
var companions = []string{
	"failsafe-summary.xml", testNGSummary, "testng-failed.xml", ".cobertura.xml", "coverage.opencover.xml",
}

// IsReport goes by the name, so that a report which is empty or damaged is not passed over.
func IsReport(file string) bool {
	isCompanion := slices.ContainsFunc(companions, func(ending string) bool { return strings.HasSuffix(file, ending) })
	return slices.Contains(Extensions, strings.ToLower(filepath.Ext(file))) && !isCompanion
}

// Folder is a folder of reports.
type Folder struct {
	Path    string
	Reports []string // from Path, sorted
	Others  int      // files that are no reports
}

// List finds the reports at any depth, except in hidden places and installed packages.
func List(folder string) (Folder, error) {
	found := Folder{Path: folder}
	err := fs.WalkDir(os.DirFS(folder), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
		aside := file != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules")
		switch {
		case aside && entry.IsDir():
			return fs.SkipDir
		case aside || entry.IsDir():
		case IsReport(file):
			found.Reports = append(found.Reports, file)
		case entry.Type() == fs.ModeSymlink && isFolder(filepath.Join(folder, file)):
			return fmt.Errorf("%s is a link to a folder, which is not followed: copy its reports here",
				filepath.Join(folder, file))
		default:
			found.Others++
		}
		return nil
	})
	return found, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Files returns the paths of the reports.
func (f Folder) Files() []string {
	files := make([]string, len(f.Reports))
	for i, name := range f.Reports {
		files[i] = filepath.Join(f.Path, name)
	}
	return files
}

// Side returns the reports as the side channel of a run that wrote them.
func (f Folder) Side() capture.Blob { return folderSide{f} }

type folderSide struct{ Folder }

func (f folderSide) Open() (io.ReadCloser, error) {
	reader, pipe := io.Pipe()
	go func() {
		side := &Writer{To: pipe, Kind: ByRunner}
		var err error
		for i := 0; i < len(f.Reports) && err == nil; i++ {
			err = side.AddFile(f.Reports[i], filepath.Join(f.Path, f.Reports[i]))
		}
		if err == nil {
			err = side.Close(Objections{})
		}
		_ = pipe.CloseWithError(err)
	}()
	return reader, nil
}

// OpenError says that a file could not be opened, and so that nothing of it was written.
type OpenError struct{ error }

// AddFile is Add for the file at a path.
func (w *Writer) AddFile(name, path string) error {
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return OpenError{fmt.Errorf("%s is no regular file", path)}
	}
	file, err := os.Open(path)
	if err != nil {
		return OpenError{err}
	}
	return cmp.Or(w.Add(name, file), file.Close())
}
