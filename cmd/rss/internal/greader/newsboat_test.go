package greader

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd"
)

func TestNewsboat(t *testing.T) {
	if _, err := exec.LookPath("newsboat"); err != nil {
		t.Skip("newsboat is not installed")
	}
	w := newWorld(t)
	server := httptest.NewServer(w)
	defer server.Close()
	home := t.TempDir()
	config := fmt.Sprintf("urls-source feedhq\nfeedhq-url %q\nfeedhq-login me\nfeedhq-password %q\nfeedhq-show-special-feeds no\n", server.URL, password)
	w.must(os.WriteFile(filepath.Join(home, "config"), []byte(config), 0o600))
	unread := func() string {
		cmd := exec.Command("newsboat", "-C", "config", "-c", "cache.db", "-x", "reload", "print-unread")
		cmd.Dir, cmd.Env, cmd.Stderr = home, []string{"HOME=" + home, "LC_ALL=C.UTF-8"}, t.Output()
		out, err := cmd.Output()
		w.must(err)
		return strings.TrimSpace(string(out))
	}

	w.mark(rssd.MarkRead, "blog:1")
	w.same("at first", "4 unread articles", unread())
	w.mark(rssd.MarkUnread, "blog:1")
	w.Put(w.Post("news", 6, "New", "<p>Just in.</p>"))
	w.same("with one made unread, and one new", "6 unread articles", unread())
}
