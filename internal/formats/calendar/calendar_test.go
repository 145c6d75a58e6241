package calendar

import (
	"errors"
	"math"
	"strings"
	"testing"
)

func TestDatesAsPeopleWriteThem(t *testing.T) {
	for want, spellings := range map[string]string{
		"2024-03-01": "2024-03-01|2024/3/1|2024.03.01|20240301|1 Mar 2024|March 1st, 2024|01-Mar-24|Fri, 1 March 2024|2024-Mar-01|01MAR2024|2024-03|Mar 2024|03/2024|202403|2024年3月1日",
		"2024-03-01 13:05:00": "2024-03-01T13:05|2024-03-01 13:05:00Z|2024-03-01T18:35:00+05:30|2024-03-01 08:05 -0500|1 Mar 2024 1:05 PM|Fri Mar  1 13:05:00 UTC 2024|" +
			"20240301T130500Z|Fri, 01 Mar 2024 13:05:00 GMT",
		"2024-03-01 00:00:01.250": "2024-03-01T00:00:01.25|2024-03-01 12:00:01,25 am",
		"1969-12-25":              "25/12/1969|12/25/1969|25.12.1969|12/25/69",
		"1600-09-05":              "5 Sept 1600",
	} {
		for text := range strings.SplitSeq(spellings, "|") {
			days, faults := Parse([]string{text}, "")
			if got, err := Format(days, ""); faults[0] != nil || err != nil || got[0] != want {
				t.Errorf("%s gave %v, %v, want %s", text, got, faults[0], want)
			}
		}
	}
}

func TestAColumnShowsItsOrder(t *testing.T) {
	for _, c := range []struct{ column, format, want string }{
		{"01/02/2021|25/12/2020|", "", "2021-02-01|2020-12-25|"},
		{"01/02/2021|12/25/2020|2020-01-05", "", "2021-01-02|2020-12-25|2020-01-05"},
		{"01/01/2021|02/02/2021", "", "2021-01-01|2021-02-02"},
		{"01/02/2021", "%m/%d/%Y", "2021-01-02"},
		{"01.02.2021 9:30", "", `format="%d.%m.%Y %H:%M" or format="%m.%d.%Y %H:%M"`},
		{"25/12/20", "", `format="%d/%m/%y" or format="%y/%m/%d"`},
		{"25/12/2020|26/12/2020|12/27/2020", "", `"12/27/2020" has its day and month in another order`},
		{"2021-02-29", "", "is not a date"},
		{"2021-02-01 25:00", "", "is not a date"},
		{"2021-02-01 10:00 CET", "", "the time zone CET"},
		{"2024-03-01 12:00 IST", "%F %R %Z", "the time zone IST"},
		{"Fri Mar  1 12:00:00 EST 2024", "%+", "the time zone EST"},
		{"2024-03-01 12:00 UTC|2024-03-01 15:00 +03", "%F %R %Z", "2024-03-01 12:00:00|2024-03-01 12:00:00"},
		{"2024-03-01 17:30 +05:30 IST", "%F %R %z %Z", "2024-03-01 12:00:00"},
		{"2024-03-01t12:00:00.250000001Z", "%FT%T.%f%z", "2024-03-01 12:00:00.250"},
		{"01/03/24", "%d/%m/%Y", "%Y wants four digits"},
		{"1/3/0024", "%-d/%-m/%Y", "0024-03-01"},
		{"Mar  1 2024|March\t11 2024|mar 2  2024", "%b %d %Y", "2024-03-01|2024-03-11|2024-03-02"},
		{"2024年3月1日 5%", "%Y年%m月%d日 %H%%", "2024-03-01 05:00:00"},
		{"2020-53-1|2025-01-1", "%G-%V-%u", "2020-12-28|2024-12-30"},
		{"2024-53-1", "%G-%V-%u", "no such day"},
		{"2024-53-6", "%Y-%U-%w", "no such day"},
		{"2023366", "%Y%j", "no such day"},
		{"2024366", "%Y%j", "2024-12-31"},
		{"-86400", "%s", "1969-12-31"},
		{"10:30", "", "is not a date"},
		{"45352", "", "is not a date"},
		{"30/02/2021 10:30", "%d/%m/%Y %H:%M", "is not a date in the format"},
		{"01/03/2030 10:30", "%d/%m/%Y %H:%M", "2030-03-01 10:30:00"},
	} {
		days, faults := Parse(strings.Split(c.column, "|"), c.format)
		texts, _ := Format(days, "")
		if err := errors.Join(faults...); err == nil && strings.Join(texts, "|") != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v, %v, want %s", c.column, texts, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Fri, 1 Mar 2024 1:05:07.5 PM +05:30", "")
	f.Add("01/02/21 9:30", "")
	f.Add("30/02/2021", "%d/%m/%Y")
	f.Fuzz(func(t *testing.T, text, format string) {
		if days, faults := Parse([]string{text}, format); faults[0] == nil && math.IsNaN(days[0]) != (strings.TrimSpace(text) == "") {
			t.Errorf("%q gave %v", text, days)
		}
	})
}
