package page

import (
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/lazy"
)

const (
	tally  = `\d[\d.,' ]*k?`
	visits = `(visits|visitors|(page ?)?views|hits|besucher|besuche|aufrufe|zugriffe|visites|visiteurs|vues|visitas|visitantes|visite|visualizzazioni|bezoekers|odwiedzin|wyświetleń|просмотр\pL*|посетител\pL*|アクセス数|閲覧数|访问量|浏览量|浏览次数|阅读量|조회수)`
)

var (
	// counter matches a whole sentence that counts visits, or tells of the request.
	counter = lazy.Regexp(`(?i)^(` + strings.Join([]string{
		`(visitor|visit|view|hit) count(er)?:? ` + tally,
		`((total|page|site) )?` + visits + `( today| so far| online)?[:：]? ?` + tally,
		tally + ` ?` + visits + `( today| so far| online| since .{4,20})?`,
		`(you are (our )?visitor|sie sind (der )?besucher|vous êtes le visiteur|eres el visitante)\D{0,12}` + tally,
		`(this (page|site) (has been|was) )?(viewed|visited|accessed) ` + tally + ` times`,
		tally + ` (users?|people|guests?) (are )?(online|viewing this\D{0,20})( now)?`,
		`(this )?(page )?(was )?(generated|rendered|served) (in|at|on) \d.{0,30}`,
		`(cloudflare )?(request|ray|trace|session|csrf)[ -]?(id|token):? [\w-]{6,}`,
		`((last )?(updated|modified|edited):? )(\d+|an?) (second|minute|hour|day|week|month|year)s? ago`,
	}, "|") + `)[.!]?$`)
	round       = lazy.Regexp(`(?i)(000|\dk)(\s|$)`)
	sentenceGap = lazy.Regexp(` [|·•–—] |[.!] |\n|$`)

	// token matches the parts of an address that change from one request to the next.
	token = lazy.Regexp(`(?i);jsessionid=[^?#]*|([?&])(sid|\w*sess(ion)?_?id|\w*csrf\w*|_?token|\w*nonce|_|cb|ts|timestamp|_ga|_gl)=[^&#]*&?|(/email-protection)#\w+`)
)

// steady returns nodes without their counters of visits and the tokens in their
// addresses. "10,000 visits" may be what a plan offers, so it leaves lists and tables their
// words, and a page that hasPrices its round numbers.
func steady(nodes []entry.Node, isListed, hasPrices bool) []entry.Node {
	kept := nodes[:0]
	for _, n := range nodes {
		if token().MatchString(n.URL) && n.Kind == entry.Link {
			for before := ""; before != n.URL; {
				before, n.URL = n.URL, token().ReplaceAllString(n.URL, "$1$4")
			}
			n.URL = strings.TrimRight(n.URL, "?&")
		}
		n.Children = steady(n.Children, isListed || n.Kind == entry.List || n.Kind == entry.Cell, hasPrices)
		if n.Kind == entry.Paragraph && !isListed {
			if text, had := withoutCounters(entry.Body{n}.PlainText(), hasPrices); had && text == "" {
				continue
			} else if had {
				n.Children = []entry.Node{{Text: text}}
			}
		}
		kept = append(kept, n)
	}
	return slices.Clip(kept)
}

// withoutCounters returns a short line without its counters, and whether it had any.
func withoutCounters(line string, hasPrices bool) (rest string, had bool) {
	const longest = 200
	if len(line) > longest || !strings.ContainsAny(line, "0123456789") && !strings.Contains(line, " ago") {
		return line, false
	}
	start := 0
	for _, gap := range sentenceGap().FindAllStringIndex(line, -1) {
		if part := strings.TrimSpace(line[start:gap[0]]); counter().MatchString(part) && !(hasPrices && round().MatchString(part)) {
			had = true
		} else {
			rest += line[start:gap[1]]
		}
		start = gap[1]
	}
	return strings.Trim(rest, " |·•–—\n"), had
}
