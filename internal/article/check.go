package article

import (
	"errors"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/lazy"
)

var (
	errWall      = errors.New("the page asks for consent, a login or proof of a browser, in place of the article")
	errUnrelated = errors.New("the page is not about the item")
)

// ErrSaysLess is the error of [Article.Check] where the feed has the fuller text.
var ErrSaysLess = errors.New("the page says less than the feed did")

// An Expectation is what is known of an article before its page is read.
type Expectation struct {
	Title      string
	Summary    entry.Body // the feed's own body, if it is at hand
	Earlier    entry.Body // the article as it was stored, if it was
	IsLinkPost bool       // the page is another site's, and may share no word with the item
}

// Sizes, as [sizeOf] counts them.
const (
	teaserSize = 60   // a shorter summary says too little to judge a page by
	wallSize   = 2000 // walls and error pages are shorter
)

// Check returns why the article must not take the place of what is known, or
// nil. Where there is too little to judge by, an article passes.
func (a Article) Check(want Expectation) error {
	text, summary, earlier := plain(a.Body), plain(want.Summary), plain(want.Earlier)
	title, heads := strings.ToLower(want.Title), strings.ToLower(a.heads)
	isLong := sizeOf(text) > wallSize
	found := termsOf(text)

	// A wall may keep the head of the page that it hides.
	soundsLikeWall := !isLong && isMostlyWallTalk(start(text))
	onPage := found
	if !soundsLikeWall {
		onPage = termsOf(text + "\n" + heads)
	}
	named := termsOf(title)
	hasTitle := named.shareIn(onPage) >= 0.6

	prose := proseOf(summary)
	if earlier != "" {
		prose = earlier
	}
	told := termsOf(prose)
	isTelling := sizeOf(prose) >= teaserSize && len(told) >= 3
	hasProse := isTelling && told.shareIn(found) >= 0.6

	opening := start(heads) + "\n" + start(text)
	mayBeWall := !hasProse && (soundsLikeWall || !hasTitle && isMostlyWallTalk(start(text)))
	mayBePaywall := saysLess(text, earlier)
	switch {
	case (mayBeWall || mayBePaywall) && makesDemand(opening, title+"\n"+summary+"\n"+earlier):
		return errWall
	case earlier == "" && saysLess(text, summary):
		return ErrSaysLess
	case hasTitle || want.IsLinkPost && isLong || told.shareIn(onPage) >= 0.3:
		return nil
	case earlier != "" && (found.shareIn(told) >= 0.5 || retraction().MatchString(opening)):
		return nil
	case isTelling || len(named) >= 3 && named.shareIn(onPage) == 0:
		return errUnrelated
	}
	return nil
}

// start returns as much of a text as is searched for phrases, which is slow.
func start(text string) string { return text[:min(len(text), 16<<10)] }

// saysLess allows for what a feed adds to a whole article, such as a footer.
func saysLess(text, before string) bool { return 5*sizeOf(text) < 4*sizeOf(before) }

var (
	// demand matches what a wall says to its visitor.
	demand = lazy.Regexp(strings.Join([]string{
		`\b(we|partners|site|website) (also )?uses? cookies`, `(accept|reject|allow) all\b`, `accept (our |the use of )?cookies`, `value your privacy`,
		`before you continue`, `(manage|your) (cookie|consent|privacy) (settings|preferences|choices)`,
		`(enable|turn on|activate|allow) (js|javascript|cookies)`, `javascript (is|must be|needs to be) (disabled|required|enabled|not available)`,
		`(you are|you['’]re|are you) (not )?an? ?(human|robot|bot)\b`, `(you are|you['’]re|are you) human`, `checking (if the site|your browser)`,
		`unusual (traffic|activity)`, `(complete|solve) the (captcha|security check)`, `access denied`, `have been blocked`, `(disable|turn off) your ad ?block`,
		`(subscribe|sign in|log in|register|account) to (continue|keep reading|read)`, `subscribers only`, `already a subscriber`,
		`(verwenden|nutzen|verwendet) cookies`, `cookies (zustimmen|akzeptieren)`, `alle akzeptieren`, `javascript aktivieren`,
		`utilis(e|ons) des cookies`, `tout accepter`, `(usamos|utilizamos|utiliza) cookies`, `utilizz(a|iamo) i cookie`, `gebruik(en|t) cookies`,
		`использу\pL+ (файлы )?cookie`, `вы не робот`, `(cookie|クッキー) ?を使用`, `javascript ?を有効`, `使用 ?cookie`, `启用 ?javascript`, `人机验证`,
		`bevor sie (zu \pL+ )?(weiter|fortfahren)`, `avant (de continuer|d['’]accéder)`, `antes de (continuar|ir a)`, `prima di continuare`, `voordat je (verder|door)`,
		`(aceptar|aceitar) (tod|tud)`, `accetta tutt`, `alles accepteren`, `(za)?akceptuj wszystk`, `(używa|korzysta)\pL* (z )?(plików )?cookie`, `принять все`,
		`zugriff verweigert`, `accès refusé`, `acceso denegado`, `(kein|ein) (roboter|mensch) sind`, `n['’]êtes pas un robot`,
	}, "|"))

	// wallTalk matches the subjects of walls, which are much the same in any language.
	wallTalk = lazy.Regexp(`cookie|javascript|captcha|consent|browser|privacy|personal data|\b(ro)?bots?\b|\bhuman\b|verif|security|` +
		`subscri|advertis|tracking|datenschutz|werbung|zustimm|données|クッキー`)

	retraction = lazy.Regexp(`retract|withdr[ae]w|\bremoved\b|taken (it )?down|unpublished|\bdeleted\b|correction|` +
		`zurückgezogen|entfernt|retiré|supprimé|retirad|ritirat|ingetrokken|отозван|удал[её]н|撤回|削除|删除`)
)

// makesDemand reports whether text speaks as a wall does, in words that are not known already.
func makesDemand(text, known string) bool {
	phrases := demand().FindAllString(text, 20)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(known, phrase) })
}

func isMostlyWallTalk(text string) bool {
	size := 0
	for line := range strings.Lines(text) {
		if wallTalk().MatchString(line) || demand().MatchString(line) {
			size += sizeOf(line)
		}
	}
	return size > 0 && 2*size >= sizeOf(text)
}
