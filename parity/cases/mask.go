package cases

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"runparity/adapters/secret"
	"runparity/parity/cases/truth"
)

// Mask takes the secrets out of all that the case holds, so that parsers, witnesses and the truth
// still speak of the same text. Its files stay as they are.
func (c *Case) Mask(secrets *secret.Masker) error {
	if secrets.Empty() {
		return nil
	}
	console := c.Capture.Console
	c.Name, c.Capture, c.Env = secrets.Mask(c.Name), secrets.Capture(c.Capture), secrets.Env(c.Env)
	// A parser gets a console that needs no mask under its own path, and any other as a copy.
	if holds, err := secrets.FindsIn(console); err != nil {
		return err
	} else if !holds {
		c.Capture.Console = console
	}
	if c.Expect == nil {
		return nil
	}
	text, err := json.Marshal(c.Expect)
	if masked := secrets.Mask(string(text)); err == nil && masked != string(text) {
		c.Expect = &truth.Expect{}
		err = json.Unmarshal([]byte(masked), c.Expect)
	}
	if err != nil {
		return fmt.Errorf("cannot mask the secrets in the truth of %s: %w", c.Name, err)
	}
	return nil
}
