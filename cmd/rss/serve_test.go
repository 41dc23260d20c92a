package main

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/treetest"
)

func TestServeWithTLSUntilASignal(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	home := t.TempDir()
	tree := treetest.Sample(t, filepath.Join(home, "root"))
	lender := httptest.NewTLSServer(nil) // of a certificate, and a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(err)
	must(os.WriteFile(filepath.Join(home, "key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	must(os.WriteFile(filepath.Join(home, "cert"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))

	cmd := exec.CommandContext(t.Context(), "rss", "serve", "--listen", "127.0.0.1:0", "--tls-cert=~/cert", "--tls-key=~/key")
	cmd.Env, cmd.Stderr = []string{"HOME=" + home, "RSSD_ROOT=" + tree.Root, "RSS_PASSWORD=sesame\r\n"}, t.Output()
	out, err := cmd.StdoutPipe()
	must(err)
	must(cmd.Start())
	address := ""
	for lines := bufio.NewScanner(out); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "Address   ")
	}
	if !strings.HasPrefix(address, "https://127.0.0.1:") {
		t.Fatalf("the address is %q", address)
	}
	answer, err := lender.Client().PostForm(address+"/accounts/ClientLogin", url.Values{"Passwd": {"sesame"}})
	must(err)
	answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		t.Errorf("the login gave %s", answer.Status)
	}
	must(cmd.Process.Signal(syscall.SIGTERM))
	must(cmd.Wait())
}

func TestServeWarnsOfPlainHTTPBeyondLoopback(t *testing.T) {
	for _, c := range []struct {
		ip            string
		secure, warns bool
	}{{"127.0.0.1", false, false}, {"::1", false, false}, {"::", false, true}, {"192.0.2.1", false, true}, {"192.0.2.1", true, false}} {
		var stderr strings.Builder
		s := session{env: &cli.Env{Stdout: io.Discard, Stderr: &stderr}}
		s.announce(&net.TCPAddr{IP: net.ParseIP(c.ip), Port: 8766}, c.secure)
		if strings.Contains(stderr.String(), "without TLS") != c.warns {
			t.Errorf("%+v: %q", c, &stderr)
		}
	}
}
