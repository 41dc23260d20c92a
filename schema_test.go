package rssd

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestSchema(t *testing.T) {
	if _, err := exec.LookPath("xmllint"); err != nil {
		t.Skip(err)
	}
	validate := func(files ...string) (string, error) {
		out, err := exec.Command("xmllint", append([]string{"--noout", "--relaxng", "schema/rssd.rng"}, files...)...).CombinedOutput()
		return string(out), err
	}
	simulate(t, func(w *world) {
		w.sampler()
		upgraded := w.feed("minor").Feed
		upgraded.Reread = []string{"b55083c5294ef173:662320c2ffebecfc"}
		w.writeFile("store/minor/feed.xml", string(upgraded.XML()))
		var files, docs []string
		for _, name := range append(w.glob("store/*/*.xml"), w.glob("store/*/entries/*.r*.xml")...) {
			doc, err := os.ReadFile(w.path(name))
			w.must(err)
			files, docs = append(files, w.path(name)), append(docs, string(doc))
		}
		if out, err := validate(files...); err != nil {
			w.Fatalf("%v:\n%s", err, out)
		}

		schema, err := os.ReadFile("schema/rssd.rng")
		w.must(err)
		all := strings.Join(docs, "")
		for _, m := range regexp.MustCompile(`<(element|attribute) name="(.+?)"`).FindAllStringSubmatch(string(schema), -1) {
			if use := map[string]string{"element": "<" + m[2] + "[ />]", "attribute": " " + m[2] + `="`}[m[1]]; !regexp.MustCompile(use).MatchString(all) {
				t.Errorf("no document has the %s %s", m[1], m[2])
			}
		}

		for right, wrong := range map[string]string{
			"<separator/>": "<rule/>", "<break/>": "<separator/>", `level="2"`: `level="7"`, `id="sha256:`: `id="md5:`,
			`src="https:`: `src="javascript:`, "Z</published>": "+09:00</published>", ">retired<": ">active<", `"http-404"`: `"404"`,
		} {
			for _, doc := range docs {
				if strings.Contains(doc, right) {
					w.writeFile("wrong.xml", strings.Replace(doc, right, wrong, 1))
				}
			}
			if out, _ := validate(w.path("wrong.xml")); !strings.Contains(out, "fails to validate") {
				t.Errorf("%s passes for %s: %s", wrong, right, out)
			}
			w.remove("wrong.xml")
		}
	})
}

func TestSchemaOfSubscriptions(t *testing.T) {
	if _, err := exec.LookPath("xmllint"); err != nil {
		t.Skip(err)
	}
	for doc, valid := range map[string]bool{
		subFull:       true,
		allDefaults:   true,
		"<defaults/>": true,
		"<subscription><paused>true</paused><watch>0</watch><url>file:///feed</url></subscription>": true,
		"<subscription><title>No URL</title></subscription>":                                        false,
		"<defaults><tag>news</tag></defaults>":                                                      false,
		"<defaults><interval>often</interval></defaults>":                                           false,
	} {
		xmllint := exec.Command("xmllint", "--noout", "--relaxng", "schema/subscription.rng", "-")
		xmllint.Stdin = strings.NewReader(doc)
		if out, err := xmllint.CombinedOutput(); (err == nil) != valid {
			t.Errorf("%s: %s", doc, out)
		}
	}
}
