package history

import (
	"fmt"

	"runparity/adapters/capture"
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
