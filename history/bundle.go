package history

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/capture"
	"runparity/adapters/sys/disk"
)

// A bundle carries runs between histories. It is a zip archive of a manifest
// and, for each run, its packed report and its raw bytes as zstd files.

// BundleExtension is the usual ending of a bundle's name. Any other works too.
const BundleExtension = ".bundle"

const (
	bundleVersion = 3
	manifestName  = "runparity-bundle.json"
)

type manifest struct {
	Version int          `json:"version"`
	Runs    []bundledRun `json:"runs"`
}

type bundledRun struct {
	UID string `json:"uid"`
	Meta
	capture.Recording
	DurationNS   int64        `json:"durationNs"`
	MergedShards []string     `json:"mergedShards,omitempty"`
	Processes    []captureRow `json:"captures"`
}

// entryName is the place of a stream in a bundle, whose runs are numbered from 1.
func entryName(key chunkKey) string {
	if key.kind == reportKind {
		return fmt.Sprintf("%d/report.zst", key.run)
	}
	return fmt.Sprintf("%d/%d-%s.zst", key.run, key.capture, key.kind)
}

// Export writes one or more runs to a bundle at path, whole or not at all. It replaces only another bundle.
func (h *History) Export(path string, runs []*Run) error {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && !holdsManifest(path)) {
		return fmt.Errorf("%s exists and is no bundle: name another file", path)
	}
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = disk.WriteWhole(path, 0o600, func(out io.Writer) error { return h.writeBundle(out, runs) })
	}
	if failure := new(fs.PathError); errors.As(err, &failure) {
		return fmt.Errorf("cannot write the bundle %s: %w", path, failure.Err)
	}
	return err
}

func holdsManifest(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	_, err = fs.Stat(archive, manifestName)
	return err == nil
}

func (h *History) writeBundle(out io.Writer, runs []*Run) error {
	archive := zip.NewWriter(out)
	contents := manifest{Version: bundleVersion}
	for i, run := range slices.SortedFunc(slices.Values(runs), func(a, b *Run) int { return cmp.Compare(a.ID, b.ID) }) {
		described, streams, err := h.describe(run)
		if err != nil {
			return err
		}
		contents.Runs = append(contents.Runs, described)
		for _, key := range streams {
			name := entryName(chunkKey{int64(i + 1), key.capture, key.kind})
			entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Modified: run.Started})
			if err != nil {
				return err
			}
			if err := (storedBlob{h, key}).copyFrames(entry); err != nil {
				return err
			}
		}
	}
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: manifestName, Method: zip.Deflate, Modified: runs[0].Started})
	if err != nil {
		return err
	}
	return cmp.Or(json.MarshalWrite(entry, contents, jsonOptions, jsontext.WithIndent("  ")), archive.Close())
}

// describe returns a run's entry in the manifest, and the streams that go with it.
func (h *History) describe(run *Run) (bundledRun, []chunkKey, error) {
	described := bundledRun{UID: run.UID, Meta: run.Meta, Recording: run.Recording, DurationNS: int64(run.Duration)}
	described.Started = run.Started.UTC()
	recording, err := h.Recording(run)
	if err != nil {
		return described, nil, err
	}
	streams := []chunkKey{{run.ID, 0, reportKind}}
	for i, process := range recording.Captures {
		described.Processes = append(described.Processes, captureRow{process, i + 1, process.Side != nil})
		streams = append(streams, chunkKey{run.ID, i + 1, consoleKind})
		if process.Side != nil {
			streams = append(streams, chunkKey{run.ID, i + 1, sideKind})
		}
	}
	var uid string
	err = eachRow(h.db, "SELECT uid FROM merged_shards WHERE run = ?", []any{run.ID}, []any{&uid}, func() {
		described.MergedShards = append(described.MergedShards, uid)
	})
	return described, streams, h.explain(err)
}
