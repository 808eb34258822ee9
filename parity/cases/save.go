package cases

import (
	"fmt"
	"os"

	"runparity/adapters/capture"
	"runparity/adapters/secret"
)

// Saver writes each capture of a run as a case folder in Dir.
type Saver struct {
	Dir     string
	Secrets *secret.Masker
	Say     func(format string, args ...any)
}

// Check fails if Dir is a file.
func (s Saver) Check() error {
	if info, err := os.Stat(s.Dir); err == nil && !info.IsDir() {
		return fmt.Errorf("--save needs a folder, and %s is a file", s.Dir)
	}
	return nil
}

// Save writes the folders, and says where.
func (s Saver) Save(recording *capture.Recording) error {
	saved := Of("", recording)
	for _, one := range saved {
		// A stored run may be from a call that did not know these secrets.
		if err := one.Mask(s.Secrets); err != nil {
			return err
		}
		if err := one.Write(s.Dir); err != nil {
			return err
		}
	}
	if len(saved) == 1 {
		s.Say("saved the capture in %s", saved[0].Folder)
	} else {
		s.Say("saved %d captures in %s", len(saved), s.Dir)
	}
	return nil
}
