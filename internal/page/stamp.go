package page

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rssd-dev/rssd/internal/lazy"
)

// A stamp is a date as a page writes it. One with no year, such as "14 March"
// or "3 hours ago", marks a post just as well, but names no day.
type stamp struct {
	dayFirst, monthFirst time.Time // its two readings, which differ only for the like of 03/04/2025
	rest                 int       // how many letters stand beside it
	opens                bool      // none stand before it
}

func (s *stamp) hasDay() bool { return !s.dayFirst.IsZero() || !s.monthFirst.IsZero() }

// months holds the names of the months, and those short forms that can mean only one.
var months = func() map[string]int {
	forms := map[string]int{}
	for i, names := range []string{
		"january januar jänner januari janvier enero janeiro gennaio gener ianuarie január stycznia styczeń ledna ocak tammikuuta января январь січня януари ιανουαρίου يناير ژانویه ינואר जनवरी",
		"february februar februari février febrero fevereiro febbraio febrer februarie február lutego luty února şubat helmikuuta февраля февраль лютого февруари φεβρουαρίου فبراير فوریه פברואר फ़रवरी",
		"march märz mrz maart mrt marts mars marzo março març maret martie március marca marzec března mart maaliskuuta марта березня μαρτίου مارس מרץ मार्च",
		"april avril abril aprile aprilie április kwietnia kwiecień dubna nisan huhtikuuta апреля апрель квітня април απριλίου أبريل آوریل אפריל अप्रैल",
		"may mai mei maj mayo maio maggio maig május maja května mayıs toukokuuta мая май травня μαΐου مايو מאי मई",
		"june juni juin junio junho giugno juny iunie június czerwca czerwiec června haziran kesäkuuta июня июнь червня юни ιουνίου يونيو ژوئن יוני जून",
		"july juli juillet julio julho luglio juliol iulie július lipca lipiec července temmuz heinäkuuta июля июль липня юли ιουλίου يوليو ژوئیه יולי जुलाई",
		"august augustus augusti août agosto agustus augusztus sierpnia sierpień srpna ağustos elokuuta августа серпня αυγούστου أغسطس אוגוסט अगस्त",
		"september septembre septiembre setembro settembre setembre septembrie szeptember września wrzesień září eylül syyskuuta сентября сентябрь вересня септември σεπτεμβρίου سبتمبر ספטמבר सितंबर",
		"october oktober octobre octubre outubro ottobre octombrie október października října ekim lokakuuta октября октябрь жовтня октомври οκτωβρίου أكتوبر אוקטובר अक्टूबर",
		"november novembre noviembre novembro noiembrie listopada listopadu kasım marraskuuta ноября ноябрь ноември νοεμβρίου نوفمبر נובמבר नवंबर",
		"december dezember desember décembre diciembre dezembro dicembre desembre decembrie grudnia grudzień prosince aralık joulukuuta декабря декабрь грудня декември δεκεμβρίου ديسمبر דצמבר दिसंबर",
	} {
		for name := range strings.FieldsSeq(names) {
			letters := []rune(name)
			for _, n := range []int{3, 4, 5, len(letters)} {
				form := string(letters[:min(n, len(letters))])
				if month, seen := forms[form]; !seen {
					forms[form] = i + 1
				} else if month != i+1 {
					forms[form] = 0
				}
			}
		}
	}
	forms["mar"] = 3 // Finnish November is never cut so short
	return forms
}()

// The forms of a date, over the shape of a text. There Y is a year, N a number of one or two digits, M the
// name of a month and w another word. Spaces and times of day are left out, and 年 and 月 are dashes.
var dateForm = lazy.Regexp(`Y-N-N|Y/N/N|Y\.N\.N|Y[-/.]?M[-/.]?N|N-N-Y|N/N/Y|N\.N\.Y|N[-/.,]?M[-/.,]*Y|M[.,]?N[.,]?Y`)

// yearless are the forms that name no day for certain.
var yearless = lazy.Regexp(`N[-.]?M|M\.?N|N/N/N|^[^NYw]?N[-/]N[^NY]?$`)

// fillers stand within dates: "3rd of March", "3 de marzo de 2025".
var fillers = map[string]bool{"st": true, "nd": true, "rd": true, "th": true, "of": true, "de": true, "del": true, "er": true, "º": true}

// A symbol is a number, a word or a sign.
type symbol struct{ value, letters int }

// shapeOf returns the symbols of text, and a byte for the kind of each.
func shapeOf(text string) (shape []byte, symbols []symbol) {
	isDigit := func(r rune) bool { return '0' <= r && r <= '9' }
	for runes := []rune(strings.Map(latinDigit, text)); len(runes) > 0; {
		r, n, kind, t := runes[0], 1, byte('?'), symbol{}
		switch {
		case strings.ContainsRune("年月년월", r):
			kind = '-'
		case isDigit(r):
			for n < len(runes) && (isDigit(runes[n]) || runes[n] == ':' && n+1 < len(runes) && isDigit(runes[n+1])) {
				n++
			}
			if t.value, _ = strconv.Atoi(string(runes[:n])); slices.Contains(runes[:n], ':') {
				kind = ' '
			} else if n <= 2 {
				kind = 'N'
			} else if n == 4 && 1970 < t.value && t.value < 2100 {
				kind = 'Y'
			}
		case isLetter(r):
			for n < len(runes) && isLetter(runes[n]) {
				n++
			}
			word := strings.ToLower(string(runes[:n]))
			if t = (symbol{months[word], n}); t.value > 0 {
				kind = 'M'
			} else if kind = 'w'; fillers[word] {
				kind = ' '
			}
		case strings.ContainsRune("-/.,: \n", r):
			kind = byte(r)
		}
		if runes = runes[n:]; kind > ' ' {
			shape, symbols = append(shape, kind), append(symbols, t)
		}
	}
	return shape, symbols
}

// latinDigit maps Arabic and full-width digits to 0-9.
func latinDigit(r rune) rune {
	for _, zero := range "٠０" {
		if zero <= r && r <= zero+9 {
			return '0' + r - zero
		}
	}
	return r
}

// stampIn returns the first date in a short text, or nil.
func stampIn(text string) *stamp {
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		if len(text) < 30 && (strings.HasSuffix(text, " ago") || today().MatchString(strings.ToLower(text))) {
			return &stamp{}
		}
		return nil
	}
	shape, symbols := shapeOf(text)
	s := &stamp{}
	at := dateForm().FindIndex(shape)
	if at != nil {
		s.read(shape[at[0]:at[1]], symbols[at[0]:at[1]])
	} else if at = yearless().FindIndex(shape); at == nil {
		if text = strings.ToLower(text); len(text) < 50 && (relativeTime().MatchString(text) || today().MatchString(text) || shortYear().MatchString(text)) {
			return s
		}
		return nil
	}
	for i, t := range symbols {
		if i < at[0] || i >= at[1] {
			s.rest += t.letters
		}
		if i == at[0] {
			s.opens = s.rest == 0
		}
	}
	if !s.hasDay() && s.rest > 12 {
		return nil
	}
	return s
}

// read takes the day from one of the forms of dateForm.
func (s *stamp) read(shape []byte, symbols []symbol) {
	var year, month int
	var numbers []int
	for i, kind := range shape {
		switch kind {
		case 'Y':
			year = symbols[i].value
		case 'M':
			month = symbols[i].value
		case 'N':
			numbers = append(numbers, symbols[i].value)
		}
	}
	day := func(month, day int) time.Time {
		if t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC); t.Day() == day && int(t.Month()) == month {
			return t
		}
		return time.Time{}
	}
	switch {
	case month > 0:
		s.dayFirst = day(month, numbers[0])
	case shape[0] == 'Y':
		s.dayFirst = day(numbers[0], numbers[1])
	case shape[1] == '.' && numbers[1] <= 12: // those who write dots put the day first
		s.dayFirst = day(numbers[1], numbers[0])
	default:
		s.dayFirst, s.monthFirst = day(numbers[1], numbers[0]), day(numbers[0], numbers[1])
		return
	}
	s.monthFirst = s.dayFirst
}

// stampOfTime reads the datetime attribute of a time element.
func stampOfTime(datetime string) *stamp {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05 Z0700"} {
		if t, err := time.Parse(layout, datetime); err == nil && t.Year() > 1970 {
			return &stamp{dayFirst: t.UTC(), monthFirst: t.UTC()}
		}
	}
	if s := stampIn(datetime); s != nil && s.hasDay() {
		s.rest = 0
		return s
	}
	return nil
}

// days returns the day of each stamp, which may be nil. One such as 03/04/2025 is read
// as its neighbours must be, and is no day if they do not tell.
func days(stamps []*stamp) []time.Time {
	var dayFirst, monthFirst bool
	for _, s := range stamps {
		if s != nil && s.hasDay() {
			dayFirst, monthFirst = dayFirst || s.monthFirst.IsZero(), monthFirst || s.dayFirst.IsZero()
		}
	}
	out := make([]time.Time, len(stamps))
	for i, s := range stamps {
		switch {
		case s == nil:
		case s.dayFirst.IsZero(), monthFirst && !dayFirst:
			out[i] = s.monthFirst
		case s.monthFirst.IsZero(), dayFirst && !monthFirst, s.dayFirst.Equal(s.monthFirst):
			out[i] = s.dayFirst
		}
	}
	return out
}

const (
	amount   = `(?:\d+|an?|one|a few|einer|einem|une?|una|uma?|een)`
	posted   = `(?:(?:posted|updated|published):? )?`
	timeUnit = `(?:se[ckg]|min|h|d|w|mo|y|stund|std|tag|jahr|jour|sem|mes|mês|an|añ|or[ae]|giorn|sett|uur|maand|jaar|tim|godz|tyg|saat|gün|сек|мин|час|д|нед|мес|год|лет|хв)\pL*\.?`
	ago      = `(?:\b(?:about |over |almost )?` + amount + ` ?` + timeUnit + ` (?:ago\b|fa\b|geleden|sedan|siden|temu|önce|atrás|назад|тому)` +
		`|\b(?:vor|il y a|hace|há) ` + amount + ` ?` + timeUnit +
		`|\d+ ?(?:秒|分钟|分鐘|分|小时|小時|時間|天|日|周|週間|个月|か月|ヶ月|年|분|시간|일) ?[前전])`
	count = `\b(?:\d[\d.,]*k?|no|one|keine) ?(?:min(?:ute)?s? read\b|comments?\b|[ck]omm?ent[aei]\pL*|repl(?:y|ies)|responses?|views?\b|likes?\b|points?\b|reacties?|коммент\pL*|просмотр\pL*|条评论|评论|件のコメント)` +
		`|(?:[ck]omm?ent\pL*|views|hits|коммент\pL*|просмотр\pL*|评论|阅读|浏览|コメント|댓글) ?[(:：] ?\d+\)?`
)

var (
	relativeTime = lazy.Regexp(`^` + posted + `(?:` + ago + `)`)
	today        = lazy.Regexp(`^(?:just now|today|yesterday|heute|gestern|aujourd.hui|hoy|ayer|oggi|ieri|сегодня|вчера|今天|昨天|刚刚)(?:$|\D{0,4}\d\d?:\d\d)`)
	shortYear    = lazy.Regexp(`^[0-3]\d\.[01]\d\.\d\d(?:$|[ ,])`)
	ticking      = lazy.Regexp(`^` + posted + `(?:` + ago + `|` + count + `)$`)
	byline       = lazy.Regexp(ago + `|` + count)

	// A part of a line ends at a bracket or at a sign that stands alone.
	linePart = lazy.Regexp(` ?[(\[（][^)\]）]*[)\]）]| [|·•—–-] `)
)

// withoutTicking returns a line without what changes while a post does not: relative times and counts.
// Within a sentence the same words are the author's, so they go only if they are set apart.
func withoutTicking(line string) string {
	ticks := func(part string) bool {
		return len(part) < 60 && ticking().MatchString(strings.ToLower(strings.Trim(part, " |·•—–-([（)]）")))
	}
	if ticks(line) {
		return ""
	}
	if !strings.ContainsAny(line, "([（|·•—–-") {
		return line
	}
	var kept strings.Builder
	start := 0
	keep := func(end int) {
		if !ticks(line[start:end]) {
			kept.WriteString(line[start:end])
		}
		start = end
	}
	for _, at := range linePart().FindAllStringIndex(line, -1) {
		if keep(at[0]); line[at[1]-1] != ' ' {
			keep(at[1])
		}
	}
	if keep(len(line)); kept.Len() == len(line) {
		return line
	}
	return strings.Trim(kept.String(), " |·•—–-")
}
