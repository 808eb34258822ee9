package capture

import "os"

// Temp is a temporary file for bytes that arrive once, such as a pipe's, and must be read again.
type Temp struct{ *os.File }

// NewTemp creates an empty one, which lasts until Discard.
func NewTemp() (Temp, error) {
	file, err := os.CreateTemp("", "runparity-")
	return Temp{file}, err
}

// Blob returns what has been written.
func (t Temp) Blob() File { return File(t.Name()) }

// Discard closes and removes the file.
func (t Temp) Discard() { _, _ = t.Close(), os.Remove(t.Name()) }
