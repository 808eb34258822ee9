package history

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// chunkSize bounds the memory that storing or reading any amount of output takes.
const chunkSize = 1 << 20

const (
	consoleKind = "console"
	sideKind    = "side"
	reportKind  = "report"
)

// The constructors fail only on options that are out of range.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(chunkSize), zstd.WithZeroFrames(true))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*chunkSize))
		return decoder
	})
)

// chunkKey names one stream of bytes in the table chunks.
type chunkKey struct {
	run     int64
	capture int
	kind    string
}

// addChunks stores all that produce writes.
func (w *writer) addChunks(key chunkKey, produce func(io.Writer) error) error {
	chunks := &chunkWriter{to: w, key: key}
	if err := produce(chunks); err != nil {
		return err
	}
	return chunks.flush(true)
}

type chunkWriter struct {
	to           *writer
	key          chunkKey
	sequence     int
	plain, frame []byte
}

func (c *chunkWriter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if len(c.plain) == chunkSize {
			if err := c.flush(false); err != nil {
				return len(data) - len(rest), err
			}
		}
		n := min(len(rest), chunkSize-len(c.plain))
		c.plain, rest = append(c.plain, rest[:n]...), rest[n:]
	}
	return len(data), nil
}

func (c *chunkWriter) flush(isLast bool) error {
	c.frame = compressor().EncodeAll(c.plain, c.frame[:0])
	err := c.to.exec("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?)",
		c.key.run, c.key.capture, c.key.kind, c.sequence, isLast, c.frame)
	c.plain, c.sequence = c.plain[:0], c.sequence+1
	return err
}

// storedBlob is a capture.Blob in a history.
type storedBlob struct {
	history *History
	key     chunkKey
}

func (b storedBlob) Open() (io.ReadCloser, error) {
	return io.NopCloser(&chunkReader{storedBlob: b}), nil
}

// ConsoleChunk returns one chunk, from 0, of the console of a run's capture, from 1. Its secrets are not masked.
func (h *History) ConsoleChunk(run *Run, capture, sequence int) (data []byte, isLast bool, err error) {
	chunks := &chunkReader{storedBlob: storedBlob{h, chunkKey{run.ID, capture, consoleKind}}, sequence: sequence}
	err = h.explain(chunks.next())
	return chunks.plain, chunks.ended, err
}

// copyFrames writes the blob as one zstd file, having checked each frame.
func (b storedBlob) copyFrames(out io.Writer) error {
	for chunks := (&chunkReader{storedBlob: b}); !chunks.ended; {
		if err := chunks.next(); err != nil {
			return b.history.explain(err)
		}
		if _, err := out.Write(chunks.frame); err != nil {
			return err
		}
	}
	return nil
}

// chunkReader asks for one chunk at a time, so that a slow consumer holds no lock.
type chunkReader struct {
	storedBlob
	sequence             int
	ended                bool
	frame, plain, unread []byte
	err                  error
}

func (c *chunkReader) Read(into []byte) (int, error) {
	for len(c.unread) == 0 {
		if c.err != nil {
			return 0, c.err
		} else if c.ended {
			return 0, io.EOF
		}
		c.err = c.history.explain(c.next())
	}
	n := copy(into, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *chunkReader) next() error {
	err := oneRow(c.history.db,
		"SELECT data, is_last FROM chunks WHERE run = ? AND capture = ? AND kind = ? AND sequence = ?",
		[]any{c.key.run, c.key.capture, c.key.kind, c.sequence}, &c.frame, &c.ended)
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("part of run %d is missing: it was pruned just now, or the file is damaged", c.key.run)
	} else if err != nil {
		return err
	}
	if c.plain, err = decompressor().DecodeAll(c.frame, c.plain[:0]); err != nil {
		return errDamaged
	}
	c.unread, c.sequence = c.plain, c.sequence+1
	return nil
}
