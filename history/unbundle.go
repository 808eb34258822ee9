package history

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// maxManifestBytes holds hundreds of thousands of runs.
const maxManifestBytes = 256 << 20

// ErrNoBundle says that a file does not even look like a bundle, so it may be a log.
var ErrNoBundle = errors.New("it is no bundle")

// Bundle is an open bundle, every byte of which was found sound.
type Bundle struct {
	Runs []Incoming
	file *os.File
}

// OpenBundle reads a whole bundle, or several that were joined, and refuses one that is damaged or newer.
func OpenBundle(path string) (*Bundle, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	bundle := &Bundle{file: file}
	if err := bundle.loadAll(); err != nil {
		bundle.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return bundle, nil
}

// Close ends the use of the bundle's runs.
func (b *Bundle) Close() { _ = b.file.Close() }

func (b *Bundle) loadAll() error {
	info, err := b.file.Stat()
	if err != nil {
		return err
	}
	archives, err := archivesIn(b.file, info.Size())
	if len(archives) == 0 {
		return whyNoArchive(b.file)
	} else if err != nil {
		return damagedBundle(err)
	}
	for _, archive := range archives {
		if err := b.load(archive); err != nil {
			return err
		}
	}
	return nil
}

func damagedBundle(cause error) error {
	return fmt.Errorf("the bundle is damaged (%w): export or download it again", cause)
}

func whyNoArchive(file *os.File) error {
	start, err := io.ReadAll(io.LimitReader(file, 16))
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(start, []byte("SQLite format 3\x00")):
		return errors.New("it is a database, not a bundle: make one with runparity --db FILE history export")
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), filepath.Ext(file.Name()) == BundleExtension:
		return damagedBundle(errors.New("its end is missing or unreadable"))
	default:
		return ErrNoBundle
	}
}

func (b *Bundle) load(archive *zip.Reader) error {
	contents, err := manifestOf(archive)
	if err != nil {
		return err
	}
	for _, file := range archive.File {
		if err := checkSum(file); err != nil {
			return damagedBundle(fmt.Errorf("%q: %w", file.Name, err))
		}
	}
	for i, described := range contents.Runs {
		incoming := incomingOf(archive, int64(i+1), described)
		if err := incoming.check(); err != nil {
			return damagedBundle(fmt.Errorf("run %d: %w", i+1, err))
		}
		b.Runs = append(b.Runs, incoming)
	}
	return nil
}

// checkSum reads an entry without the zstd decoder, which takes some errors of its input for the end.
func checkSum(file *zip.File) error {
	entry, err := file.Open()
	if err != nil {
		return err
	}
	defer entry.Close()
	_, err = io.Copy(io.Discard, entry)
	return err
}

func manifestOf(archive *zip.Reader) (*manifest, error) {
	file, err := archive.Open(manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("this zip archive is no bundle, or a damaged one: " +
			"if it holds bundles or logs, unpack it and import those")
	} else if err != nil {
		return nil, damagedBundle(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxManifestBytes+1))
	if err != nil {
		return nil, damagedBundle(err)
	} else if len(text) > maxManifestBytes {
		return nil, fmt.Errorf("the bundle's list of runs is over %d MiB: export fewer at once", maxManifestBytes>>20)
	}
	var contents manifest
	err = json.Unmarshal(text, &contents)
	switch {
	case contents.Version > bundleVersion:
		return nil, fmt.Errorf("a newer runparity wrote the bundle (version %d, and this one reads up to %d): upgrade",
			contents.Version, bundleVersion)
	case err != nil:
		return nil, damagedBundle(err)
	case contents.Version < 1 || len(contents.Runs) == 0:
		return nil, damagedBundle(errors.New("it states no version, or no runs"))
	}
	return &contents, nil
}

func incomingOf(archive *zip.Reader, number int64, described bundledRun) Incoming {
	entry := func(position int, kind string) capture.Blob {
		return bundledBlob{archive, entryName(chunkKey{number, position, kind})}
	}
	run := Run{UID: described.UID, Meta: described.Meta, Recording: described.Recording}
	run.Duration = time.Duration(described.DurationNS)
	for i, row := range described.Processes {
		run.Captures = append(run.Captures, row.with(func(kind string) capture.Blob { return entry(i+1, kind) }))
	}
	return Incoming{run: run, shards: described.MergedShards, report: func() (*result.Report, error) {
		packed, err := entry(0, reportKind).Open()
		if err != nil {
			return nil, err
		}
		defer packed.Close()
		return unpack(packed)
	}}
}

// check reads all of a run once, before any history is opened for it.
func (in Incoming) check() error {
	if shard := in.run.Shard; in.run.UID == "" || shard != (Shard{}) && !shard.valid() {
		return errors.New("its identity or its shard is wrong")
	}
	for _, process := range in.run.Captures {
		for _, blob := range blobsOf(process) {
			if err := capture.Copy(io.Discard, blob); err != nil {
				return err
			}
		}
	}
	_, err := in.report()
	return err
}

func blobsOf(process capture.Capture) []capture.Blob {
	if process.Side == nil {
		return []capture.Blob{process.Console}
	}
	return []capture.Blob{process.Console, process.Side}
}

// bundledBlob is a capture.Blob in a bundle.
type bundledBlob struct {
	archive fs.FS
	name    string
}

func (b bundledBlob) Open() (io.ReadCloser, error) {
	file, err := b.archive.Open(b.name)
	if err != nil {
		return nil, err
	}
	// Neither holds more than memory: the decoder starts no goroutine, and the file is a view of the archive.
	decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(2*chunkSize))
	return io.NopCloser(decoder), err
}
