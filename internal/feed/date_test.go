package feed

import (
	"testing"
	"time"
)

// dates has, for each instant, ways in which feeds write it.
var dates = map[string][]string{
	"2025-09-04T10:30:00Z": {
		"Thu, 04 Sep 2025 10:30:00 GMT", "Thu, 04 Sep 2025 12:30:00 +0200", "\n Thu, 04 Sep 2025 10:30:00 UT\n",
		"Thu, 04 Sep 2025 06:30:00 EDT", "Thu, 04 Sep 2025 02:30:00 PST", "Thu, 04 Sep 2025 19:30:00 JST",
		"Thu, 04 Sep 2025 20:30:00 AEST", "Thu, 04 Sep 2025 16:00:00 IST", "Thu, 04 Sep 2025 12:30:00 (CEST)",
		"Thu, 04 Sep 2025 12:30:00 +0200 (CEST)", "Thu, 04 Sep 2025 17:30:00 GMT+7", "Thu, 04 Sep 2025 16:00:00 UTC+5:30",
		"Thu, 04 Sep 2025 16:00:00 +530", "Thu, 04 Sep 2025 07:00:00-03:30", "Thu, 04 Sep 2025 10:30:00 XYZ",
		"Thu, 4 Sept 2025 10:30:00 GMT", "4 Sep 2025 10:30 Z", "Thu, 04 Sep 25 10:30:00 GMT", "Mon, 04 Sep 2025 10:30:00 GMT",
		"THU,04 SEP 2025 10:30:00GMT", "Thursday, 04-Sep-25 10:30:00 GMT", "Thu Sep  4 12:30:00 CEST 2025", "Thu Sep 04 12:30:00 +0200 2025",
		"Thu Sep 04 2025 17:30:00 GMT+0700 (Novosibirsk Time)", "September 4th, 2025 at 6:30 a.m. EDT", "Sep 4, 2025 10:30PM +1200",
		"Thu, 04 Sep 2025 12:30 AM HST", "Fri, 05 Sep 2025 00:30:00 +1400",
		"mar, 04 set 2025 12:30:00 +0200", "Do, 04. Sept. 2025 12:30 MESZ", "4 de septiembre de 2025, 10:30", "4 сентября 2025 13:30 MSK",
		"2025-09-04T12:30:00.999+02:00", "2025-09-04T12:30+0200", "2025-09-04t10:30:00,5z", "2025-09-04T10:30:00", "2025-09-04T10:30:00+00:0",
		"2025-09-04 12:30:00 +0200 CEST", "2025/9/4 10:30", "2025年9月4日 19:30 JST", "04.09.2025 10:30", "9/4/2025 10:30:00 AM", "10:30 04.09.2025",
		"20250904T103000Z", "20250904123000+0200", "1756981800", "1756981800000",
	},
	"2025-09-14T00:00:00Z": {"2025-09-14", "2025-09-14+02:00", "20250914", "14/09/2025", "09/14/25", "Sunday, September 14, 2025", "2025 Sep 14", "13 Sep 2025 24:00"},
	"2025-09-01T00:00:00Z": {"2025-09"},
	"1969-07-20T20:17:00Z": {"20 Jul 69 20:17 GMT"},
	"9999-12-31T23:59:59Z": {"9999-12-31T23:59:59-05:00"},
	"0001-01-01T00:00:00Z": {
		"", "yesterday", "2 days ago", "2025", "10:30", "04/09/2025", "31 Feb 2025", "2025-13-01", "2025-09-04 25:00", "0000-00-00 00:00:00",
		"Mon, 01 Jan 0001 00:00:00 +0000", "0001-01-01T00:00:00-05:00", "Mon, 30 Nov -0001 00:00:00 +0000",
		"Thu, 01 Jan 1970 00:00:00 GMT", "1970-01-01T00:00:00+01:00", "Wed, 31 Dec 1969 19:00:00 EST",
	},
}

func TestParseDate(t *testing.T) {
	// A zone of the machine's that has a familiar name must not be consulted.
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = time.FixedZone("PST", 8*60*60)

	for want, forms := range dates {
		for _, form := range forms {
			if got := parseDate(form).Format(time.RFC3339Nano); got != want {
				t.Errorf("%q: got %s, want %s", form, got, want)
			}
		}
	}
}

func FuzzParseDate(f *testing.F) {
	for _, forms := range dates {
		for _, form := range forms {
			f.Add(form)
		}
	}
	f.Fuzz(func(t *testing.T, s string) {
		date := parseDate(s)
		for _, layout := range []string{time.RFC3339, time.RFC1123, time.UnixDate} {
			if again := parseDate(date.Format(layout)); again != date {
				t.Errorf("%q is %v, but %v when it is written again", s, date, again)
			}
		}
	})
}
