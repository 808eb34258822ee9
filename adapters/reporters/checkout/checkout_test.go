package checkout_test

import (
	"os"
	"path/filepath"
	"testing"

	"runparity/adapters/reporters/checkout"
	"runparity/adapters/result"
	"runparity/fixtures/live"
)

func TestATestsFileIsFoundFromTheTop(t *testing.T) {
	root := live.Folder(t, map[string]string{
		"go.mod": "// the shop\nmodule example.com/shop\n", "x_test.go": "", "money/x_test.go": "", "old/money/x_test.go": "",
		"tools/go.mod": "module \"example.com/tools/v2\"\n", "tools/money/x_test.go": "",
		"Cargo.toml": "[package]\nname = 'shop'\nversion.workspace = true\n[workspace]\n", "src/lib.rs": "",
		"crates/a/Cargo.toml": "[package]\nname = 'shop-money'\n", "crates/a/src/lib.rs": "",
		"crates/a/src/main.rs": "", "crates/a/tests/api.rs": "",
		"crates/b/Cargo.toml": "[package]\nname = 'b'\n[lib]\nname = 'cart'\n[[bin]]\nname = 'till'\n",
		"crates/b/src/lib.rs": "", "crates/b/src/main.rs": "", "crates/b/tests/api.rs": "",
		"web/test/a.js": "", "web/node_modules/x/test/a.js": "",
	})
	for _, one := range []struct{ here, suite, file, trace, want string }{
		{"", "example.com/shop/money", "x_test.go", "", "money/x_test.go"},
		{"old", "example.com/shop", "x_test.go", "", "x_test.go"},
		{"money", "example.com/tools/v2/money", "x_test.go", "", "tools/money/x_test.go"},
		{"", "shop", "src/lib.rs", "", "src/lib.rs"},
		{"", "shop_money", "src/lib.rs", "panicked at crates/b/src/lib.rs:3:5:", "crates/a/src/lib.rs"},
		{"", "cart", "src/lib.rs", "", "crates/b/src/lib.rs"},
		{"", "till", "src/main.rs", "", "crates/b/src/main.rs"},
		{"", "Doc-tests cart", "src/lib.rs", "", "crates/b/src/lib.rs"},
		{"crates/b", "Doc-tests cart", "crates/b/src/lib.rs", "", "crates/b/src/lib.rs"},
		{"", "api", "tests/api.rs", "panicked at crates/b/tests/api.rs:3:5:", "crates/b/tests/api.rs"},
		{"", "api", "tests/api.rs", "", ""},
		{"", "cart", "", "panicked at crates/b/src/lib.rs:3:5:", "crates/b/src/lib.rs"},
		{"", "cart", "test/a.js", "", "web/test/a.js"},
		{"web", "cart", "./test/a.js", "", "web/test/a.js"},
		{"web", "cart", "gone.js", "", "web/gone.js"},
		{"web", "cart", filepath.Join(root, "x_test.go"), "", "x_test.go"},
		{"web", "cart", "", "", ""},
	} {
		test := &result.Test{Suite: []string{one.suite}, File: one.file}
		test.Edit().Trace = one.trace
		if got := checkout.New(root, filepath.Join(root, one.here)).PathOf(test); got != one.want {
			t.Errorf("%+v: got %q", one, got)
		}
	}
}

func TestAManifestIsNotReadAgainForEachFailure(t *testing.T) {
	root := live.Folder(t, map[string]string{
		"go.mod": "module shop\n", "money/x_test.go": "", "label/x_test.go": "",
	})
	files := checkout.New(root, root)
	files.PathOf(&result.Test{Suite: []string{"shop/money"}, File: "x_test.go"})
	if err := os.Remove(filepath.Join(root, "go.mod")); err != nil {
		t.Fatal(err)
	}
	if got := files.PathOf(&result.Test{Suite: []string{"shop/label"}, File: "x_test.go"}); got != "label/x_test.go" {
		t.Errorf("got %q", got)
	}
}

func TestAGoBuildFailsInAFile(t *testing.T) {
	root := live.Folder(t, map[string]string{"label/label_test.go": ""})
	fatal := result.RunError{
		File:  "example.com/shop/label",
		Trace: "# example.com/shop/label\nlabel/label_test.go:5:32: undefined: printLabel",
	}
	if path, line := checkout.New(root, root).PlaceOf(fatal); path != "label/label_test.go" || line != 5 {
		t.Errorf("got %s:%d", path, line)
	}
}
