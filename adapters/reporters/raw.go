package reporters

import "runparity/adapters/capture"

const rawName = "raw"

// raw prints the bytes of each process, unchanged, one process after the other.
func raw(out *output) hooks {
	return hooks{summary: func(*summary) error {
		for _, process := range out.recording().Captures {
			if err := capture.Copy(out, process.Console); err != nil {
				return err
			}
		}
		return nil
	}}
}
