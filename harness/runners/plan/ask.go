package plan

import (
	"context"
	"os"
	"slices"

	"runparity/adapters/sys/cleanup"
)

// Question readies a start of the runner that writes an answer to a file, away from whatever else prints.
// It may install scripts with the request, and returns the start's arguments, its added environment, and that file.
type Question func(request *Request) (args, env []string, answer string, err error)

// AskToWrite returns what the runner printed, and its answer, which is nil if none was written. Both may come with its failure.
func (c Command) AskToWrite(ctx context.Context, question Question) (printed string, answer []byte, err error) {
	// A plan for a person to copy has no scratch folder.
	scratch, err := cleanup.TempDir("runparity-")
	if err != nil {
		return "", nil, err
	}
	defer cleanup.Remove(scratch)
	args, env, path, err := question(&Request{Command: c, Scratch: scratch})
	if err != nil {
		return "", nil, err
	}
	c.Env = slices.Concat(c.Env, env)
	printed, err = c.Ask(ctx, args...)
	answer, _ = os.ReadFile(path)
	return printed, answer, err
}
