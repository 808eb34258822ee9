//go:build !unix

package target

import "os"

// Lock refuses nobody here: a lock of Windows would also shut out the file's readers.
func Lock(*os.File) bool { return true }
