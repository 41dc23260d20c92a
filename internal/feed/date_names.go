package feed

import "strings"

// monthOf returns the month that a word in lower case names, or 0. It knows
// English, French, German, Spanish, Italian, Portuguese, Dutch and Russian.
func monthOf(word string) int {
	for i, starts := range [...][]string{
		{"jan", "jän", "ene", "gen", "янв"},
		{"feb", "fév", "fev", "фев"},
		{"mar", "mär", "mrz", "maa", "mrt", "мар"},
		{"apr", "avr", "abr", "апр"},
		{"may", "mai", "mag", "mei", "май", "мая"},
		{"jun", "juin", "giu", "июн"},
		{"jul", "juil", "lug", "июл"},
		{"aug", "aoû", "aou", "ago", "авг"},
		{"sep", "set", "сен"},
		{"oct", "okt", "ott", "out", "окт"},
		{"nov", "ноя"},
		{"dec", "déc", "dez", "dic", "дек"},
	} {
		for _, start := range starts {
			if strings.HasPrefix(word, start) {
				return i + 1
			}
		}
	}
	return 0
}

// zones has how many minutes each zone is ahead of UTC. Of the names that
// several zones share, those of RFC 822 are American, BST is British and IST is
// Indian.
var zones = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0,

	"hst": -600, "hdt": -540, "akst": -540, "akdt": -480, "pst": -480, "pdt": -420, "mst": -420, "mdt": -360,
	"cst": -360, "cdt": -300, "est": -300, "edt": -240, "ast": -240, "adt": -180, "nst": -210, "ndt": -150,
	"cot": -300, "pet": -300, "vet": -240, "bot": -240, "clt": -240, "clst": -180,
	"art": -180, "uyt": -180, "brt": -180, "brst": -120,

	"wet": 0, "west": 60, "bst": 60, "cet": 60, "cest": 120, "met": 60, "mest": 120, "mez": 60, "mesz": 120,
	"eet": 120, "eest": 180, "msk": 180, "msd": 240, "trt": 180,
	"wat": 60, "cat": 120, "sast": 120, "eat": 180,

	"idt": 180, "irst": 210, "irdt": 270, "gst": 240, "pkt": 300, "ist": 330, "npt": 345,
	"ict": 420, "wib": 420, "wita": 480, "wit": 540, "hkt": 480, "sgt": 480, "myt": 480, "pht": 480,
	"jst": 540, "kst": 540,

	"awst": 480, "acst": 570, "acdt": 630, "aest": 600, "aedt": 660, "chst": 600, "nzst": 720, "nzdt": 780,
}
