package lines

import (
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Decoded returns the text of a reader as UTF-8, whatever its byte order mark says.
func Decoded(reader io.Reader) io.Reader { return transform.NewReader(reader, decoder()) }

// ReadFile returns the text of a small file that a user saved, as UTF-8.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(Decoded(file))
}
