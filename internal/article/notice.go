package article

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/lazy"
)

// ErrPageIsWall is an error of [CheckPage].
var ErrPageIsWall = errors.New("the page asks for consent, a login or proof of a browser, in place of its content")

var (
	// fault matches what only a broken page says.
	fault = lazy.Regexp(strings.Join([]string{
		`(?m)^(error|oops|fehler|erreur|errore|erro|fout|błąd|ошибка|エラー|错误|not found|forbidden|40[0-4]|50[0-4])[!.]?$`,
		`(error|fehler|erreur|errore|erro|http|ошибка) (code:? )?[45]\d\d\b`, `\b[45]\d\d\W+(error|not found|forbidden|unauthorized)`,
		`page\b.{0,40}(not (be )?found|(cannot|can['’]t) be found|(does not|doesn['’]t) exist|is (not |un)available)`,
		`(we are|we['’]re|site is) (currently |temporarily )?(down|offline|undergoing)`, `(not|n['’]t) find (the|that|this) page`,
		`(server|application|database|fatal|critical|unexpected) error`, `error (has )?occurred`, `error establishing`, `something (went|has gone) wrong`,
		`bad gateway`, `gateway time-?out`, `too many requests`, `^(just a moment|(loading|redirecting)[.…]*$)`, `be(ing)? redirected`, `account (has been )?suspended`, `domain (is for sale|has expired)`,
		`seite\b.{0,40}nicht gefunden`, `fehler (ist )?aufgetreten`, `schief ?gelaufen`, `page (est )?(introuvable|non trouvée)`, `erreur (est survenue|s['’]est produite)`,
		`página (no|não) encontrada`, `(producido|ocurrido) un error`, `algo salió mal`, `ocorreu um erro`, `pagina non trovata`, `verificato un errore`,
		`pagina niet gevonden`, `fout opgetreden`, `iets mis ?gegaan`, `nie znaleziono strony`, `wystąpił błąd`, `sidan (kunde inte hittas|hittades inte)`,
		`страница не найдена`, `произошла ошибка`, `ページ[がは]見つかりません`, `エラーが発生`, `页面(不存在|未找到)`, `找不到(页面|網頁)`, `服务器错误`, `페이지를 찾을 수 없`,
	}, "|"))

	// closure matches what a site says while it is down, but a page of notices may say of a pool.
	closure = lazy.Regexp(strings.Join([]string{
		`(down|offline|unavailable) for \pL* ?(maintenance|repairs)`, `(under|undergoing|performing|scheduled) (\pL+ )?maintenance`, `(?m:^maintenance( mode)?$)`,
		`try again (later|in a)`, `be (right back|back (soon|shortly))`, `(temporarily|service|currently) unavailable`, `wartungs(arbeiten|modus)`, `vorübergehend nicht (erreichbar|verfügbar)`,
		`en maintenance`, `(temporairement|momentanément) indisponible`, `en mantenimiento`, `em manutenção`, `in manutenzione`, `in onderhoud`,
		`tijdelijk niet b`, `przerwa techniczna`, `технические работы`, `временно недоступ`, `メンテナンス中`, `维护中`, `점검 중`,
	}, "|"))

	privacy = lazy.Regexp(`priva(cy|t|cid)|vie privée|cookie`)

	// policy matches the headline of a page whose very subject is that of a wall.
	policy = lazy.Regexp(`pol[ií]ti[cqkt]|policy|polityka|(privacy|cookie) (notice|statement)|^(privacy|cookies|datenschutz)$|terms|erklärung|richtlinie|informativa|beleid|verklaring|политика|ポリシー|政策`)
)

// CheckPage returns an error if the content of a page is an error message or a wall. That is so if it
// is short, and its title, its first line or most of it speaks as they do. Being short is no fault.
// A page that isFamiliar still has the headline that it was stored with, so it may tell of a closure.
func CheckPage(title string, content entry.Body, isFamiliar bool) error {
	const errorSize, headSize = 600, 60
	text := start(plain(content))
	first, rest, _ := strings.Cut(text, "\n")
	title = strings.ToLower(title)
	heads := title
	hasHead := sizeOf(text) > 0 && sizeOf(first) <= headSize // a bare 500 is a figure
	if hasHead {
		heads += "\n" + first
	}
	said := text
	if isFamiliar {
		said = rest
	}
	says := func(phrases, more *regexp.Regexp) bool {
		size := 0
		for line := range strings.Lines(said) {
			if phrases.MatchString(line) || more.MatchString(line) {
				size += sizeOf(line)
			}
		}
		return 3*size > 2*sizeOf(said) && phrases.MatchString(said) || !isFamiliar && phrases.MatchString(heads)
	}
	switch size := sizeOf(text); {
	case size < errorSize && (says(fault(), closure()) || !isFamiliar && says(closure(), fault())):
		return fmt.Errorf("the page is an error message: %.80q", strings.Join(strings.Fields(content.PlainText()), " "))
	case hasHead && policy().MatchString(first):
		return nil
	case size < wallSize && (says(demand(), wallTalk()) || demand().MatchString(text) && isMostlyWallTalk(text)),
		!isFamiliar && demand().MatchString(heads) && isMostlyWallTalk(text),
		hasHead && rest == "" && privacy().MatchString(first): // all else was a banner
		return ErrPageIsWall
	}
	return nil
}
